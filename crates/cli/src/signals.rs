//! Ctrl-C, SIGTERM and SIGHUP end the process at once, except where that would lose samples or leave a temporary file.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

/// The latest signal, or 0.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);

pub fn install() -> io::Result<()> {
    listen(SIGINT)?;
    listen(SIGTERM)?;
    #[cfg(unix)]
    {
        // SAFETY: ignoring a signal runs no code.
        let is_under_nohup = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
        if !is_under_nohup {
            listen(libc::SIGHUP)?;
        }
        // A write beyond the limit on file sizes then fails as it does on a full disk, and is cleaned up.
        // SAFETY: as above.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }
    Ok(())
}

/// From now on a signal only sets [`has_arrived`], and a second Ctrl-C ends the process.
pub fn catch() {
    IS_CAUGHT.store(true, SeqCst);
}

pub fn has_arrived() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Lets `work` finish and clean up before a signal takes effect.
pub fn defer<T>(work: impl FnOnce() -> T) -> T {
    IS_DEFERRED.store(true, SeqCst);
    let result = work();
    IS_DEFERRED.store(false, SeqCst);
    if has_arrived() && !IS_CAUGHT.load(SeqCst) {
        let _ = low_level::emulate_default_handler(RECEIVED.load(SeqCst));
    }
    result
}

fn listen(signal: c_int) -> io::Result<()> {
    // SAFETY: the handler uses only atomics and functions that are async-signal-safe.
    unsafe { low_level::register(signal, move || handle(signal)) }?;
    Ok(())
}

fn handle(signal: c_int) {
    let earlier = RECEIVED.swap(signal, SeqCst);
    if IS_DEFERRED.load(SeqCst) {
        return;
    }
    if !IS_CAUGHT.load(SeqCst) {
        let _ = low_level::emulate_default_handler(signal);
    } else if signal == SIGINT && earlier != 0 {
        // Not so for the others, which `timeout` and a closing terminal send twice.
        low_level::exit(1);
    }
}
