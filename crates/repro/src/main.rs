//! The `repro` command.

fn main() -> std::process::ExitCode {
    repro::main(std::env::args_os()).into()
}
