//! Turns custom materials into the includes under `generated/`. The glue code holds indices, never their names.

use std::fmt::Write;

use sunlit_shaders::{Features, MaterialShader};

use crate::namespace::Code;

/// The start of every generated prefix. [`without_prefixes`] uses it to strip them from compiler messages.
pub(crate) const PREFIX: &str = "sunlit0x";

/// A custom material after preprocessing.
pub(crate) struct MaterialSource {
    pub shader: MaterialShader,
    text: String,
}

impl MaterialSource {
    /// `None` if the text defines no `material` and no `vertex`.
    pub fn new(name: &str, text: &str) -> Option<Self> {
        let code = Code::new(text);
        let lobes = [
            ("transmission", Features::GLASS),
            ("diffuse_transmission", Features::DIFFUSE_TRANSMISSION),
            ("emission", Features::EMITTERS),
            ("clearcoat", Features::CLEARCOAT),
            ("sheen_color", Features::SHEEN),
            ("anisotropy", Features::ANISOTROPY),
            ("iridescence", Features::IRIDESCENCE),
            ("metallic", Features::SPECULAR),
            ("specular", Features::SPECULAR),
        ];
        let features =
            lobes.iter().fold(Features::NONE, |all, (field, lobe)| all | lobe.when(code.mentions_field(field)));
        let (has_surface, has_cutout) =
            (code.defines("material", "MaterialHit"), code.defines("cutout", "MaterialHit"));
        let has_vertex = code.defines("vertex", "MaterialVertex");
        let shader = MaterialShader { name: name.into(), has_surface, has_vertex, has_cutout, features };
        (has_surface || has_vertex).then(|| Self { shader, text: text.into() })
    }
}

/// The content of a generated include. `callable` is the material whose callable shader is being compiled.
pub(crate) fn generate(include: &str, materials: &[MaterialSource], callable: Option<usize>) -> Option<String> {
    // A kernel includes a material twice, for its cut-out and its surface, so each use has its own prefix.
    let gather = |role: char, wanted: &dyn Fn(usize) -> bool, case: &dyn Fn(usize, &str) -> String| {
        let mut definitions = String::new();
        let mut cases = String::new();
        for (index, material) in materials.iter().enumerate().filter(|(index, _)| wanted(*index)) {
            let prefix = format!("{PREFIX}{role}{index}x");
            let _ = writeln!(definitions, "{}", Code::new(&material.text).prefixed(&prefix));
            cases += &case(index, &prefix);
        }
        (definitions + "#line 1 \"generated\"\n", cases)
    };
    let has_cutout = |index: usize| materials[index].shader.has_cutout;
    let has_surface = |index: usize| materials[index].shader.has_surface;
    Some(match include {
        "generated/vertices.glsl" => {
            let case = |index: usize, prefix: &str| format!("if (custom == {index}u) {prefix}vertex(at);\n");
            let (code, cases) = gather('v', &|index| materials[index].shader.has_vertex, &case);
            format!("{code}void custom_vertex(uint custom, inout MaterialVertex at) {{\n{cases}}}\n")
        }
        "generated/surfaces.glsl" => {
            let case = |index: usize, prefix: &str| format!("case {index}u: {prefix}material(hit, surface); break;\n");
            let (code, cases) = gather('s', &has_surface, &case);
            format!(
                "{code}void custom_surface(uint custom, MaterialHit hit, inout Surface surface) {{\nswitch (custom) {{\n{cases}}}\n}}\n"
            )
        }
        "generated/cutouts.glsl" => {
            let case = |index: usize, prefix: &str| format!("if (custom == {index}u) return {prefix}cutout(hit);\n");
            let (code, cases) = gather('c', &has_cutout, &case);
            let tests: String = (0..materials.len())
                .filter(|&index| has_cutout(index))
                .map(|index| format!(" || custom == {index}u"))
                .collect();
            format!(
                "{code}bool has_custom_cutout(uint custom) {{ return false{tests}; }}\n\
                 float custom_cutout(uint custom, MaterialHit hit) {{\n{cases}return 1.0;\n}}\n"
            )
        }
        "generated/callable.glsl" => {
            let (code, call) = gather('s', &|index| Some(index) == callable && has_surface(index), &|_, prefix| {
                format!("{prefix}material(hit, surface);")
            });
            format!("{code}void called_material(MaterialHit hit, inout Surface surface) {{ {call} }}\n")
        }
        _ => return None,
    })
}

/// A compiler's message, with names as their author wrote them.
pub(crate) fn without_prefixes(message: &str) -> String {
    let mut parts = message.split(PREFIX);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + part.split_once('x').map_or(part, |(_, name)| name))
}
