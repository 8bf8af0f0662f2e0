//! `cargo conformance`: the arguments and the list of commands.

mod attach;
mod bench;
mod bless;
mod check;
mod completions;
mod diff;
mod init;
mod inspect;
mod manifest;
mod matrix;
mod pin;
mod prove;
mod show;
mod verify;

use std::env;
use std::process::ExitCode;

use cargo_conformance::output::{Answer, Output};
use cargo_conformance::{memory, threads};
use clap::{Parser, Subcommand};

/// Proving allocates gigabytes, which this maps in huge pages, and verifying makes many small
/// allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A command is a `clap::Args` struct, whose doc comment is its help, with
/// `fn run(self, &Output) -> Result<Answer>`.
macro_rules! commands {
    ($($name:ident($args:ty),)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($name($args),)*
        }

        impl Command {
            fn run(self, out: &Output) -> anyhow::Result<Answer> {
                match self {
                    $(Self::$name(args) => args.run(out),)*
                }
            }
        }
    };
}

commands! {
    Init(init::Args),
    Check(check::Args),
    Bless(bless::Args),
    Pin(pin::Args),
    Matrix(matrix::Args),
    Manifest(manifest::Args),
    Show(show::Args),
    Diff(diff::Args),
    Prove(prove::Args),
    Attach(attach::Args),
    Verify(verify::Args),
    Inspect(inspect::Args),
    Completions(completions::Args),
    Bench(bench::Args),
}

/// Guards snapshots of encodings and mechanisms, and proves their manifest root
#[derive(Parser)]
#[command(
    bin_name = "cargo conformance",
    version,
    after_help = "Exit status: 0 yes, 1 no, 2 could not tell."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

fn main() -> ExitCode {
    memory::restart_if_address_space_is_limited();
    let mut args: Vec<_> = env::args_os().collect();
    // Cargo passes the subcommand's name as the first argument.
    if args.get(1).is_some_and(|first| first == "conformance") {
        args.remove(1);
    }
    let cli = Cli::parse_from(args);
    let out = Output::new(cli.json);
    // A benchmark must have exactly the threads that it reports, so it starts its own.
    let started = if matches!(cli.command, Command::Bench(_)) { Ok(()) } else { threads::start() };
    out.finish(started.and_then(|()| cli.command.run(&out)))
}
