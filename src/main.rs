//! The `geoswarm` program.

fn main() -> std::process::ExitCode {
    // Without this variable there is no Wayland session, and Mesa's device-select layer would complain of that.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    geoswarm::cli::main()
}
