//! How this process takes signals. These affect the whole process, so only a program calls them.

#![expect(unsafe_code, reason = "the standard library has no signal handling")]

use std::mem::MaybeUninit;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on SIGINT, SIGTERM and SIGHUP do not end this process, which can then clean up.
/// They end each running [`Job`](crate::process::Job), and set [`is_interrupted`].
pub fn catch_interrupts() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            let note = || IS_INTERRUPTED.store(true, Ordering::Relaxed);
            // SAFETY: the handler only stores to an atomic, which is safe in a signal handler.
            let _ = unsafe { signal_hook_registry::register(signal, note) };
        }
    });
}

/// Whether one of the signals that [`catch_interrupts`] catches has arrived.
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// Waits for the next SIGINT, SIGTERM or SIGHUP, which from this call on do not end the process.
/// This must be called inside a runtime.
#[cfg(feature = "runtime")]
pub fn next_interrupt() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    // The runtime keeps its handlers for good, so jobs that run after it must hear of them too.
    catch_interrupts();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        if is_interrupted() {
            return;
        }
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Makes a write past `ulimit -f` fail, instead of ending this process before it has answered.
pub fn survive_file_size_limit() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // A handler, because child processes would inherit an ignored signal.
        // SAFETY: the handler does nothing.
        let _ = unsafe { signal_hook_registry::register(libc::SIGXFSZ, || {}) };
    });
}

/// Stops ignoring SIGCHLD, if this process inherited that. The system would otherwise discard the
/// exit status of every child.
pub fn keep_exit_statuses() {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: the first call only fills `action` in, and the second installs no handler.
    unsafe {
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), action.as_mut_ptr());
        if action.assume_init().sa_sigaction == libc::SIG_IGN {
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        }
    }
}
