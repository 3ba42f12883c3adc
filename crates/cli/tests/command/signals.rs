//! A render that is told to stop keeps its samples.

use std::ffi::c_int;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM};

use crate::sandbox::{RED_ON_BLUE, Sandbox};

/// Sends `signals` once the render has begun. Returns its exit status, and the last line that it printed.
fn signal_a_render(
    sandbox: &Sandbox,
    samples: u32,
    on_hangup: libc::sighandler_t,
    signals: &[c_int],
) -> (Option<i32>, String) {
    let render =
        format!("render square.gltf {RED_ON_BLUE} --size=64x64 --spp={samples} -o out.png --stats=stats.json -v");
    let mut command = sandbox.command(&render);
    let set_hangup = move || {
        // SAFETY: it is the default action or none.
        unsafe { libc::signal(SIGHUP, on_hangup) };
        Ok(())
    };
    // SAFETY: the closure makes one system call.
    let mut sunlit = unsafe { command.pre_exec(set_hangup) }.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(sunlit.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("Ctrl-C")));
    for &signal in signals {
        // SAFETY: the process is this test's child, and has not been waited for.
        assert_eq!(unsafe { libc::kill(sunlit.id() as libc::pid_t, signal) }, 0);
    }
    let last_line = lines.last().unwrap_or_default();
    (sunlit.wait().unwrap().code(), last_line)
}

#[test]
fn a_signal_saves_the_samples_so_far_and_nothing_else() {
    for signals in [&[SIGINT][..], &[SIGTERM], &[SIGHUP], &[SIGHUP, SIGTERM]] {
        let sandbox = Sandbox::new();
        let (status, message) = signal_a_render(&sandbox, 1_000_000, SIG_DFL, signals);
        assert!(status == Some(1) && message.contains("interrupted: out.png has"), "{signals:?}: {message}");
        assert_eq!(sandbox.center_of("out.png"), [255, 0, 0]);
        assert!(sandbox.read_json("stats.json")["samples"].as_u64().unwrap() < 1_000_000);
        assert_eq!(sandbox.outputs().len(), 2, "{:?}", sandbox.outputs());
    }
}

#[test]
fn under_nohup_a_render_outlives_its_terminal() {
    let sandbox = Sandbox::new();
    assert_eq!(signal_a_render(&sandbox, 256, SIG_IGN, &[SIGHUP]).0, Some(0));
    assert_eq!(sandbox.read_json("stats.json")["samples"], 256);
}
