fn main() -> std::process::ExitCode {
    uphill::analysis_main()
}
