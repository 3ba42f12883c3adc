//! Uses the last commit from outside the checkout, by following the README and the manual.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, succeed};
use crate::setup::{self, Environment, Need};

struct Outside {
    /// A clone, so that nothing but what is committed counts.
    source: PathBuf,
    folder: PathBuf,
    target: PathBuf,
    environment: Environment,
}

pub fn run(only_bevy: bool) -> Result<ExitCode> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let temporary = tempfile::tempdir()?;
    let mut outside = Outside {
        source: temporary.path().join("sunlit"),
        folder: temporary.path().to_owned(),
        target: std::path::absolute(checkout.join("target/outside"))?,
        environment: setup::provide(&Environment::default(), &[Need::Loader, Need::Driver])?,
    };
    succeed(Command::new("git").args(["clone", "--quiet"]).args([&checkout, &outside.source]))?;
    // Cargo takes installed and packaged sources never to change, and would reuse an earlier commit's crates.
    succeed(outside.cargo(&outside.source)?.args(["clean", "--workspace", "--locked"]))?;
    if !only_bevy {
        outside.install_the_command()?;
        outside.depend_by_git()?;
        outside.depend_on_packages()?;
        outside.environment = setup::provide(&outside.environment, &[Need::Shaderc])?;
        outside.reload_and_ship_a_material()?;
    }
    outside.light_a_bevy_game()?;
    println!("Every check from outside has passed.");
    Ok(ExitCode::SUCCESS)
}

impl Outside {
    fn install_the_command(&self) -> Result<()> {
        let install = ["install", "--debug", "--locked", "--root", "installed", "--git", &self.url()?, "sunlit-cli"];
        succeed(self.cargo(&self.folder)?.args(install))?;
        let tree =
            self.cargo(&self.source)?.args(["tree", "--locked", "--edges=no-dev", "--package=sunlit-cli"]).output()?;
        ensure!(
            tree.status.success() && !String::from_utf8(tree.stdout)?.contains("shaderc"),
            "the command needs shaderc"
        );
        let robot = "sunlit/crates/sunlit/examples/robot.gltf";
        let demos = [
            "showcase",
            "reflections",
            "callables",
            "shadows",
            "textures",
            "spheres",
            "swarm",
            "crowd",
            "lights",
            "forest",
        ];
        for (index, arguments) in demos.map(|name| ["demo", name]).into_iter().chain([["render", robot]]).enumerate() {
            let mut sunlit = self.environment.command(self.folder.join("installed/bin/sunlit"))?;
            let picture = format!("{index}.png");
            succeed(sunlit.current_dir(&self.folder).args(arguments).args([
                "--size=64x36",
                "--spp=2",
                "-o",
                &picture,
            ]))?;
            ensure!(self.folder.join(picture).exists(), "{arguments:?} has written no picture");
        }
        Ok(())
    }

    fn depend_by_git(&self) -> Result<()> {
        self.run_the_readme("by-git", &format!("[dependencies]\nsunlit = {{ git = {:?} }}\n", self.url()?))
    }

    fn depend_on_packages(&self) -> Result<()> {
        let packages = self.target.join("package");
        let _ = fs::remove_dir_all(&packages);
        let unpublished =
            ["xtask", "sunlit-game", "sunlit-tests", "sunlit-test-layer"].map(|name| format!("--exclude={name}"));
        succeed(
            self.cargo(&self.source)?.args(["package", "--workspace", "--locked", "--no-verify"]).args(unpublished),
        )?;
        let version = env!("CARGO_PKG_VERSION");
        let mut manifest = format!("[dependencies]\nsunlit = \"={version}\"\n\n[patch.crates-io]\n");
        for file in packages.read_dir()? {
            let file = file?;
            if let Some(name) = file.file_name().to_string_lossy().strip_suffix(&format!("-{version}.crate")) {
                succeed(Command::new("tar").arg("-xzf").arg(file.path()).current_dir(&self.folder))?;
                manifest += &format!("{name} = {{ path = \"../{name}-{version}\" }}\n");
            }
        }
        self.run_the_readme("on-packages", &manifest)
    }

    fn run_the_readme(&self, name: &str, dependencies: &str) -> Result<()> {
        let project = self.project(name, dependencies, &[("src/main.rs", self.code("README.md", "fn main")?)])?;
        // The example saves into the temporary folder.
        succeed(self.cargo(&project)?.arg("run").envs(["TMPDIR", "TMP"].map(|name| (name, &project))))?;
        ensure!(project.join("ball.png").exists(), "the README's example has written no picture");
        Ok(())
    }

    fn reload_and_ship_a_material(&self) -> Result<()> {
        let url = self.url()?;
        let from_manual = |words: &str| self.code("docs/custom-materials.md", words);
        let dependencies = format!(
            "[dependencies]\nsunlit = {{ git = {url:?}, features = [\"hot-reload\"] }}\n\n\
             [build-dependencies]\nsunlit-shader-compiler = {{ git = {url:?} }}\n"
        );
        let lava = from_manual("// materials/lava.glsl")?;
        let files = [
            ("build.rs", from_manual("// build.rs")?),
            ("materials/lava.glsl", lava.clone()),
            ("src/spawning.rs", from_manual("fn spawn_lava")?),
            ("src/watching.rs", from_manual("fn watch")?),
            ("src/shipping.rs", from_manual("fn load")?),
            ("src/main.rs", include_str!("check_outside/lava_main.rs.txt").into()),
        ];
        let project = self.project("with-shaderc", &dependencies, &files)?;
        let mut game = self.cargo(&project)?.arg("run").stdout(Stdio::piped()).spawn()?;
        for line in BufReader::new(game.stdout.take().context("no output")?).lines() {
            if line? == "red" {
                fs::write(project.join("materials/lava.glsl"), lava.replace(".rgb", ".bgr"))?;
            }
        }
        ensure!(game.wait()?.success(), "the material was not shipped or not reloaded");
        Ok(())
    }

    fn light_a_bevy_game(&self) -> Result<()> {
        let features = ["async_executor", "bevy_pbr", "dfg_lut", "std", "tonemapping_luts", "zstd_rust"];
        let dependencies = format!(
            "[dependencies]\nbevy = {{ version = \"0.20\", default-features = false, features = {features:?} }}\n\
             sunlit-bevy = {{ git = {:?} }}\n",
            self.url()?
        );
        let files = [
            ("src/readme.rs", self.code("README.md", "SunlitCamera")?),
            ("src/main.rs", include_str!("check_outside/bevy_main.rs.txt").into()),
        ];
        succeed(self.cargo(&self.project("in-bevy", &dependencies, &files)?)?.args(["run", crate::bevy::ANY_RUST]))
    }

    /// A new project, with no lock file.
    fn project(&self, name: &str, dependencies: &str, files: &[(&str, String)]) -> Result<PathBuf> {
        let manifest = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n{dependencies}");
        for (file, text) in files.iter().chain(&[("Cargo.toml", manifest)]) {
            let file = self.folder.join(name).join(file);
            fs::create_dir_all(file.parent().context("no folder")?)?;
            fs::write(file, text)?;
        }
        Ok(self.folder.join(name))
    }

    /// The block of code in `page` that holds these `words`.
    fn code(&self, page: &str, words: &str) -> Result<String> {
        let text = fs::read_to_string(self.source.join(page))?;
        let block = text.split("```").skip(1).step_by(2).find(|block| block.contains(words));
        Ok(block.and_then(|block| block.split_once('\n')).with_context(|| format!("{page} has no {words:?}"))?.1.into())
    }

    fn url(&self) -> Result<String> {
        let path = self.source.to_str().context("the temporary folder's name is not Unicode")?.replace('\\', "/");
        Ok(format!("file:///{}", path.trim_start_matches('/')))
    }

    /// Every project shares one target folder and one quick profile, so that dependencies are built once.
    fn cargo(&self, folder: &Path) -> Result<Command> {
        let mut cargo = cargo::command(&self.environment)?;
        cargo.current_dir(folder).env("CARGO_TARGET_DIR", &self.target).env("CARGO_INCREMENTAL", "0");
        for setting in [
            "opt-level=0",
            "debug=false",
            "package.\"*\".opt-level=0",
            "package.\"*\".debug-assertions=true",
            "package.\"*\".overflow-checks=true",
        ] {
            cargo.arg("--config").arg(format!("profile.dev.{setting}"));
        }
        Ok(cargo)
    }
}
