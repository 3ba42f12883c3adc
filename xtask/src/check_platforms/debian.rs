//! Debian 13's programs, unpacked into the cache folder and run in place of the system's `/usr`.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::succeed;
use crate::setup::Prefix;

const SUITE: &str = "trixie";
const PACKAGES: &str = "base-files,dash,coreutils,libc-bin,g++,libvulkan1,spirv-cross,\
    mesa-vulkan-drivers/trixie-backports,mesa-drm-shim/trixie-backports,\
    g++-mingw-w64-x86-64-posix,wine,wine64,xvfb,weston,libxkbcommon-x11-0,\
    meson,python3-mako,python3-packaging,python3-yaml,bison,flex,libdrm-dev,libexpat1-dev,zlib1g-dev,pkgconf";
/// Takes the backports from whichever mirror `mmdebstrap` has chosen.
const ADD_BACKPORTS: &str = r#"sed -En 's/^deb (.*) trixie main$/deb \1 trixie-backports main\ndeb-src \1 trixie-backports main/p' \
    "$1/etc/apt/sources.list" > "$1/etc/apt/sources.list.d/backports.list""#;
/// What the packages' own scripts would have done: a `cc`, and a zlib that Wine takes for its own.
const FINISH: &str = r#"cd "$1/usr" && mkdir -p local && ln -s gcc bin/cc &&
    zlib=lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll && cp x86_64-w64-mingw32/lib/zlib1.dll $zlib &&
    { printf 'Wine builtin DLL'; head -c 16 /dev/zero; } | dd of=$zlib bs=1 seek=64 conv=notrunc status=none"#;
const FETCH_MESA: &str = r#"mkdir "$1/mesa" && cd "$1/mesa" &&
    APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq source --download-only mesa/trixie-backports &&
    tar --extract --no-same-owner --strip-components=1 --file mesa_*.orig.tar.?z"#;
const INTEL_SHIM: &str = "src/intel/tools/libintel_noop_drm_shim.so";
const LAVAPIPE: &str = "lvp";

pub struct Debian {
    root: PathBuf,
}

impl Debian {
    pub fn provide() -> Result<Self> {
        let has_tools = ["mmdebstrap", "bwrap"].iter().all(|tool| which::which(tool).is_ok());
        ensure!(has_tools, "two tools must come from the system:\n\n    sudo apt-get install mmdebstrap bubblewrap\n");
        let prefix = Prefix::in_cache()?;
        let _lock = prefix.lock()?;
        let debian = Self { root: prefix.beside("debian") };
        // The receipt is written last, so an interrupted install is never taken for a whole one.
        let receipt = debian.root.join("installed.txt");
        if fs::read_to_string(&receipt).is_ok_and(|installed| installed == PACKAGES) {
            return Ok(debian);
        }
        eprintln!("Unpacking 3 GB of Debian's packages into {}", debian.root.display());
        if debian.root.exists() {
            fs::remove_dir_all(&debian.root)?;
        }
        let mut mmdebstrap = Command::new("mmdebstrap");
        mmdebstrap.args(["--quiet", "--mode=chrootless", "--skip=check/chrootless", "--variant=extract"]);
        mmdebstrap.args(["--include", PACKAGES, "--setup-hook", ADD_BACKPORTS, "--extract-hook", FINISH]);
        mmdebstrap.args(["--extract-hook", FETCH_MESA, SUITE]);
        succeed(mmdebstrap.arg(&debian.root))?;
        debian.build_intel_shim().context("cannot build the stand-in for an Intel GPU")?;
        fs::write(receipt, PACKAGES)?;
        Ok(debian)
    }

    /// Debian has no package of it.
    fn build_intel_shim(&self) -> Result<()> {
        let mesa = self.root.join("mesa");
        let options = "-Dtools=drm-shim,intel -Dgallium-drivers= -Dvulkan-drivers= -Dplatforms= -Dopengl=false \
            -Dglx=disabled -Dllvm=disabled -Dbuildtype=plain --wrap-mode=nodownload";
        let log = fs::File::create(mesa.join("build.log"))?;
        for (program, arguments) in
            [("meson", format!("setup build {options}")), ("ninja", format!("-C build {INTEL_SHIM}"))]
        {
            let mut command = self.command(program);
            // `cargo xtask env` points these at another set of libraries.
            command.env_remove("PKG_CONFIG").env_remove("PKG_CONFIG_PATH");
            succeed(
                command
                    .env("PATH", "/usr/bin")
                    .current_dir(&mesa)
                    .args(arguments.split_whitespace())
                    .stdout(log.try_clone()?),
            )?;
        }
        Ok(())
    }

    pub fn intel_shim(&self) -> PathBuf {
        self.root.join("mesa/build").join(INTEL_SHIM)
    }

    /// With no display, and with lavapipe as its Vulkan driver.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.on_driver(LAVAPIPE, &[], program)
    }

    /// With Mesa's driver of this name, and with `variables` that only the program sees.
    pub fn on_driver(&self, driver: &str, variables: &[(&str, &OsStr)], program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("bwrap");
        command.args(["--die-with-parent", "--dev-bind", "/", "/", "--ro-bind"]).arg(self.root.join("usr")).arg("/usr");
        command.args(["--ro-bind", "/usr/local", "/usr/local"]);
        for (name, value) in variables {
            command.args(["--setenv", name]).arg(value);
        }
        command.arg("--").arg(program).env("VK_DRIVER_FILES", format!("/usr/share/vulkan/icd.d/{driver}_icd.json"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "LD_LIBRARY_PATH", "VK_LAYER_PATH"] {
            command.env_remove(name);
        }
        command
    }
}
