use std::fmt;
use std::path::Path;

/// Why shaders did not compile. The text has a line for each fault, as `file:line: message`.
///
/// ```no_run
/// if let Err(error) = sunlit_shader_compiler::build_materials("materials") {
///     panic!("{error}");
/// }
/// ```
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CompileError(String);

impl CompileError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().trim_end().to_owned())
    }

    pub(crate) fn about(file: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", file.display()))
    }
}

/// A `build.rs` prints its error this way, so it keeps its line breaks.
impl fmt::Debug for CompileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
