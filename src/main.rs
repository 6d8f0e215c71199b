fn main() -> std::process::ExitCode {
    hcadiag::run()
}
