use std::cell::RefCell;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use shaderc::{CompileOptions, ResolvedInclude, ShaderKind};
use sunlit_shaders::{Compiled, Module, ShaderSet, ShaderStage, Tracer, generated_constants, stable_hash};

use crate::effects::EffectSource;
use crate::materials::{MaterialSource, generate, without_prefixes};
use crate::sources::Origin;
use crate::{CompileError, Sources};

/// Compiles the sources as they are now. Each file is included at most once in a shader or a material.
pub struct Compiler<'a> {
    shaderc: shaderc::Compiler,
    sources: &'a Sources,
    materials: Vec<MaterialSource>,
    effects: Vec<EffectSource>,
    /// Shaders know a material's files only by their index here, so no path ever becomes code.
    material_files: Mutex<Vec<Origin>>,
}

impl<'a> Compiler<'a> {
    /// Reads and preprocesses the custom materials and the post effects.
    pub fn new(sources: &'a Sources) -> Result<Self, CompileError> {
        let shaderc = shaderc::Compiler::new().map_err(CompileError::new)?;
        let mut compiler =
            Self { shaderc, sources, materials: Vec::new(), effects: Vec::new(), material_files: Mutex::default() };
        for (name, origin) in sources.material_files()? {
            let text = compiler.preprocess_material(&origin)?;
            if let Some(material) = MaterialSource::new(&name, &text) {
                compiler.materials.push(material);
            } else {
                let missing = "error: it defines no `void material(MaterialHit hit, inout Surface surface)`, no \
                               `void vertex(inout MaterialVertex at)` and no \
                               `vec3 effect(EffectPixel at)`. If it is an include, move it to a subfolder";
                let effect = EffectSource::new(&name, &text);
                compiler.effects.push(effect.ok_or_else(|| CompileError::about(&sources.path(&origin), missing))?);
            }
        }
        Ok(compiler)
    }

    /// Whether `set` has the same materials and effects, at the same indices.
    pub fn numbers_like(&self, set: &ShaderSet) -> bool {
        self.materials.iter().map(|material| &material.shader).eq(&set.materials)
            && self.effects.iter().map(|effect| &effect.shader).eq(&set.effects)
    }

    /// Every module of a complete set.
    pub fn modules(&self) -> Vec<Module> {
        Module::all(self.materials.len(), self.effects.len())
    }

    /// Brings `modules` of `set` up to date, in parallel, and returns how many had to be compiled.
    pub fn update(&self, set: &mut ShaderSet, modules: &[Module]) -> Result<usize, CompileError> {
        let compile =
            |&module: &Module| Ok(self.compile(module, set.get(module))?.map(|code| (module.to_string(), code)));
        let fresh: Vec<(String, Compiled)> = in_parallel(modules, compile)?.into_iter().flatten().collect();
        let count = fresh.len();
        let all: HashSet<String> = self.modules().iter().map(Module::to_string).collect();
        set.modules.extend(fresh);
        set.modules.retain(|name, _| all.contains(name));
        set.materials = self.materials.iter().map(|material| material.shader.clone()).collect();
        set.effects = self.effects.iter().map(|effect| effect.shader.clone()).collect();
        Ok(count)
    }

    /// Compiles a compute shader that may include Sunlit's GLSL. Tests use it to probe the real functions.
    pub fn compile_compute(&self, text: &str) -> Result<Vec<u32>, CompileError> {
        self.assemble(&self.preprocess(text, "probe", ShaderStage::Compute, None)?, "probe", ShaderStage::Compute)
    }

    /// `None` if `previous` is up to date.
    fn compile(&self, module: Module, previous: Option<&Compiled>) -> Result<Option<Compiled>, CompileError> {
        let file = module.path;
        let stage = module.stage();
        let text = self.preprocess(&self.sources.read(&Origin::Engine(file.into()))?, file, stage, Some(module))?;
        let source_hash = stable_hash(text.bytes());
        if previous.is_some_and(|previous| previous.source_hash == source_hash) {
            return Ok(None);
        }
        Ok(Some(Compiled::new(source_hash, &self.assemble(&text, file, stage)?)))
    }

    fn preprocess(
        &self,
        text: &str,
        file: &str,
        stage: ShaderStage,
        module: Option<Module>,
    ) -> Result<String, CompileError> {
        let callable = module.and_then(Module::material_index);
        let effect = module.and_then(Module::effect_index).and_then(|index| self.effects.get(index));
        let seen = RefCell::new(HashSet::new());
        let mut options = options()?;
        options.add_macro_definition(stage_info(stage).1, None);
        match module.and_then(Module::tracer) {
            Some(Tracer::Pipeline) => options.add_macro_definition("TRACER_PIPELINE", None),
            Some(Tracer::Query) => options.add_macro_definition("TRACER_QUERY", None),
            _ => {}
        }
        options.set_include_callback(|name, _, _, _| {
            let origin = Origin::Engine(name.into());
            let generated = || match name {
                "generated/constants.glsl" => Some(generated_constants()),
                _ => generate(name, &self.materials, callable).or_else(|| effect?.generate(name)),
            };
            let read = || generated().map_or_else(|| self.sources.read(&origin), Ok);
            let content = once(&seen, &origin, read)?;
            Ok(ResolvedInclude { resolved_name: name.to_owned(), content })
        });
        let result = self.shaderc.preprocess(text, file, "main", Some(&options));
        Ok(result.map_err(|error| self.explain(error))?.as_text())
    }

    /// Resolves a material's own includes and macros, so that none of them reaches another material.
    fn preprocess_material(&self, origin: &Origin) -> Result<String, CompileError> {
        let seen = RefCell::new(HashSet::from([origin.clone()]));
        let mut options = options()?;
        options.set_include_callback(|name, _, includer, _| {
            let includer = self.file_behind(includer).map(|origin| self.sources.path(&origin)).unwrap_or_default();
            let path = includer.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
            let included = Origin::Game(path.canonicalize().unwrap_or(path));
            let content = once(&seen, &included, || self.sources.read(&included))?;
            Ok(ResolvedInclude { resolved_name: self.alias(included), content })
        });
        let text = self.sources.read(origin)?;
        let alias = self.alias(origin.clone());
        let text = format!("#version 460\n#line 1\n{text}");
        let result =
            self.shaderc.preprocess(&text, &alias, "main", Some(&options)).map_err(|error| self.explain(error))?;
        let result = result.as_text();
        let is_preamble = |line: &&str| line.starts_with("#version") || line.starts_with("#extension GL_GOOGLE");
        let body: Vec<&str> = result.lines().filter(|line| !is_preamble(line)).collect();
        Ok(format!("#line 1 \"{alias}\"\n{}", body.join("\n")))
    }

    fn assemble(&self, text: &str, file: &str, stage: ShaderStage) -> Result<Vec<u32>, CompileError> {
        let result = self.shaderc.compile_into_spirv(text, stage_info(stage).0, file, "main", Some(&options()?));
        Ok(result.map_err(|error| self.explain(error))?.as_binary().to_vec())
    }

    fn alias(&self, origin: Origin) -> String {
        let mut files = self.material_files.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        files.push(origin);
        format!("material-file-{}", files.len() - 1)
    }

    fn file_behind(&self, alias: &str) -> Option<Origin> {
        let index: usize = alias.strip_prefix("material-file-")?.parse().ok()?;
        self.material_files.lock().ok()?.get(index).cloned()
    }

    fn explain(&self, error: shaderc::Error) -> CompileError {
        let shaderc::Error::CompilationError(_, message) = error else { return CompileError::new(error) };
        let explain_line = |line: &str| {
            let named = line.split_once(':').and_then(|(alias, rest)| Some((self.file_behind(alias)?, rest)));
            match named {
                Some((origin, rest)) => {
                    format!("{}:{}\n", self.sources.path(&origin).display(), without_prefixes(rest))
                }
                None => without_prefixes(line) + "\n",
            }
        };
        CompileError::new(message.lines().map(explain_line).collect::<String>())
    }
}

/// Runs `compile` on each module, on threads of its own, so that a frame never waits behind a compile.
fn in_parallel<T: Send>(
    modules: &[Module],
    compile: impl Fn(&Module) -> Result<T, CompileError> + Sync,
) -> Result<Vec<T>, CompileError> {
    let threads = ThreadPoolBuilder::new().build().map_err(|cause| CompileError::new(cause.to_string()))?;
    let compile_all = || threads.install(|| modules.par_iter().with_max_len(1).map(&compile).collect());
    catch_unwind(AssertUnwindSafe(compile_all)).map_err(|_| CompileError::new("shaderc panicked"))?
}

/// An include's text the first time, and an empty string after that. shaderc asks twice for a file that fails.
fn once(
    seen: &RefCell<HashSet<Origin>>,
    origin: &Origin,
    read: impl FnOnce() -> Result<String, CompileError>,
) -> Result<String, String> {
    if seen.borrow().contains(origin) {
        return Ok(String::new());
    }
    let text = read().map_err(|error| error.to_string())?;
    seen.borrow_mut().insert(origin.clone());
    Ok(text)
}

/// Drivers inline and optimise on their own. Leaving that to them keeps the SPIR-V small and a reload quick.
fn options<'a>() -> Result<CompileOptions<'a>, CompileError> {
    let mut options = CompileOptions::new().map_err(CompileError::new)?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
    options.set_optimization_level(shaderc::OptimizationLevel::Zero);
    Ok(options)
}

fn stage_info(stage: ShaderStage) -> (ShaderKind, &'static str) {
    match stage {
        ShaderStage::Compute => (ShaderKind::Compute, "STAGE_COMPUTE"),
        ShaderStage::Vertex => (ShaderKind::Vertex, "STAGE_VERTEX"),
        ShaderStage::Fragment => (ShaderKind::Fragment, "STAGE_FRAGMENT"),
        ShaderStage::RayGeneration => (ShaderKind::RayGeneration, "STAGE_RAY_GENERATION"),
        ShaderStage::Miss => (ShaderKind::Miss, "STAGE_MISS"),
        ShaderStage::ClosestHit => (ShaderKind::ClosestHit, "STAGE_CLOSEST_HIT"),
        ShaderStage::AnyHit => (ShaderKind::AnyHit, "STAGE_ANY_HIT"),
        ShaderStage::Intersection => (ShaderKind::Intersection, "STAGE_INTERSECTION"),
        ShaderStage::Callable => (ShaderKind::Callable, "STAGE_CALLABLE"),
    }
}
