fn main() -> std::process::ExitCode {
    uphill::main()
}
