//! The conda environment in the user's cache folder.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::{Environment, Need};

/// One environment holds every package, so that they agree on the libraries that they share.
pub struct Prefix {
    cache: PathBuf,
}

impl Prefix {
    pub fn in_cache() -> Result<Self> {
        Ok(Self { cache: dirs::cache_dir().context("this user has no cache folder")?.join("sunlit-setup") })
    }

    /// Installs those of `needs` that are not here yet, and points `environment` at them all.
    pub fn supply(&self, needs: &[Need], environment: &mut Environment) -> Result<()> {
        self.install(needs.iter().flat_map(|need| need.conda_packages()).copied().collect())?;
        let root = if cfg!(windows) { self.folder().join("Library") } else { self.folder() };
        let libraries = root.join(if cfg!(windows) { "bin" } else { "lib" });
        let layers = if cfg!(windows) { libraries.clone() } else { root.join("share/vulkan/explicit_layer.d") };
        // This also puts conda's C++ library first: the system's may be too old for these packages.
        environment.load_libraries_from(libraries.clone());
        for need in needs {
            match need {
                Need::Driver => environment.set("VK_DRIVER_FILES", lavapipe_manifest(root.join("share/vulkan/icd.d"))?),
                Need::Validation => environment.prepend("VK_LAYER_PATH", layers.clone()),
                Need::Shaderc => {
                    // `shaderc-sys` wants the DLL beside its import library.
                    if cfg!(windows) && !root.join("lib/shaderc.dll").exists() {
                        fs::copy(root.join("bin/shaderc.dll"), root.join("lib/shaderc.dll"))?;
                    }
                    environment.set(super::shaderc::FOLDER_VARIABLE, root.join("lib"));
                }
                Need::Xvfb | Need::Ffmpeg => environment.prepend("PATH", root.join("bin")),
                Need::Udev => {
                    environment.set("PKG_CONFIG", root.join("bin/pkg-config"));
                    environment.prepend("PKG_CONFIG_PATH", root.join("lib/pkgconfig"));
                }
                Need::Loader | Need::X11Libraries | Need::Denoiser => {}
            }
        }
        Ok(())
    }

    /// The source of Rust's standard library, for targets that the toolchain lacks.
    pub fn rust_source(&self, version: &str) -> Result<PathBuf> {
        let prefix = Self { cache: self.cache.join(format!("rust-src-{version}")) };
        prefix.install(vec![&format!("rust-src={version}")])?;
        Ok(prefix.folder().join("lib/rustlib/src/rust/library"))
    }

    /// Where other things that set-up makes belong.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.cache.join(name)
    }

    fn folder(&self) -> PathBuf {
        self.cache.join("prefix")
    }

    fn install(&self, mut packages: Vec<&str>) -> Result<()> {
        let lock = self.lock().with_context(|| format!("cannot lock {self}"))?;
        // The receipt is absent while the folder changes, so an interrupted install is never taken for a whole one.
        let receipt = self.folder().join("installed.txt");
        let installed = fs::read_to_string(&receipt).unwrap_or_default();
        packages.retain(|package| !installed.lines().any(|line| line == *package));
        if packages.is_empty() {
            return Ok(());
        }
        let micromamba =
            which::which("micromamba").ok().context("there is no micromamba to install from conda-forge")?;
        eprintln!("Installing {} from conda-forge into {self}", packages.join(", "));
        if !installed.is_empty() {
            fs::remove_file(&receipt)?;
        } else if self.folder().exists() {
            fs::remove_dir_all(self.folder())?;
        }
        let status = Command::new(micromamba)
            .arg(if installed.is_empty() { "create" } else { "install" })
            .args(["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(self.folder())
            .args(&packages)
            .env("MAMBA_ROOT_PREFIX", self.cache.join("micromamba"))
            .env("CONDA_PKGS_DIRS", self.cache.join("packages"))
            // Sharing the file keeps it locked if micromamba outlives this process.
            .stdin(lock.try_clone()?)
            .stdout(std::io::stderr())
            .status()?;
        if status.success() {
            return Ok(fs::write(&receipt, installed + &packages.join("\n") + "\n")?);
        }
        // Unless it was killed, micromamba has undone its changes, and what worked before still does.
        if status.code().is_some() && !installed.is_empty() {
            fs::write(&receipt, installed)?;
        }
        bail!("micromamba failed ({status})")
    }

    pub fn lock(&self) -> Result<File> {
        fs::create_dir_all(&self.cache)?;
        let file = File::options().read(true).append(true).create(true).open(self.cache.join("lock"))?;
        if file.try_lock().is_err() {
            eprintln!("Waiting for another install into {self}");
            file.lock()?;
        }
        Ok(file)
    }
}

impl std::fmt::Display for Prefix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.cache.display().fmt(formatter)
    }
}

/// Its name ends with the processor's architecture.
fn lavapipe_manifest(folder: PathBuf) -> Result<PathBuf> {
    let mut files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let manifest = files.find(|file| file.file_name().to_string_lossy().starts_with("lvp_icd"));
    Ok(manifest.with_context(|| format!("{} has no manifest for lavapipe", folder.display()))?.path())
}
