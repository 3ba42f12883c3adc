//! Turns a post effect into the include that `post/effect.comp` calls.

use sunlit_shaders::EffectShader;

use crate::materials::PREFIX;
use crate::namespace::Code;

/// A post effect after preprocessing.
pub(crate) struct EffectSource {
    pub shader: EffectShader,
    text: String,
}

impl EffectSource {
    /// `None` if the text defines no `effect`.
    pub fn new(name: &str, text: &str) -> Option<Self> {
        let code = Code::new(text);
        let calls = |function: &str| code.uses_built_in(function);
        let reads_surfaces = calls("normal_at") || calls("entity_at");
        let shader = EffectShader { name: name.into(), reads_depth: calls("depth_at"), reads_surfaces };
        code.defines("effect", "EffectPixel").then(|| Self { shader, text: text.into() })
    }

    /// The content of `include`, if it is the generated one.
    pub fn generate(&self, include: &str) -> Option<String> {
        let prefix = format!("{PREFIX}ex");
        let call = format!("vec3 called_effect(EffectPixel at) {{ return {prefix}effect(at); }}");
        (include == "generated/effect.glsl")
            .then(|| format!("{}\n#line 1 \"generated\"\n{call}\n", Code::new(&self.text).prefixed(&prefix)))
    }
}
