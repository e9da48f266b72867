//! The command line.

fn main() -> std::process::ExitCode {
    uphill::cli::main(uphill::catalog())
}
