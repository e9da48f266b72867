//! `uphill analyze`, as a program of its own.

fn main() -> std::process::ExitCode {
    uphill::cli::analysis_main(uphill::catalog())
}
