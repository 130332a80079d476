//! The `nestwire` command.

#[cfg(feature = "mimalloc")]
mod allocator;
mod cli;

fn main() -> std::process::ExitCode {
    #[cfg(feature = "mimalloc")]
    allocator::set_up();
    cli::main()
}
