//! `completions`: a script that completes `cargo-conformance` and, in bash, zsh and fish,
//! `cargo conformance`.

use anyhow::Result;
use cargo_conformance::output::{Answer, Output, print};
use clap::CommandFactory;
use clap_complete::{Shell, generate};

const BINARY: &str = env!("CARGO_BIN_NAME");

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Answer> {
        let script = script(self.shell)?;
        match out.is_json() {
            true => out.report(
                &serde_json::json!({ "shell": self.shell.to_string(), "script": script }),
                |_| {},
            )?,
            false => print(&script)?,
        }
        Ok(Answer::Yes)
    }
}

fn script(shell: Shell) -> Result<String> {
    let mut script = Vec::new();
    generate(shell, &mut crate::Cli::command(), BINARY, &mut script);
    // Cargo's own completions for bash and zsh hand over to ours. In fish they do not, but ours can
    // add to them.
    if shell == Shell::Fish {
        let ours = crate::Cli::command().name("conformance");
        let cargo =
            clap::Command::new("cargo").disable_help_flag(true).disable_help_subcommand(true);
        generate(shell, &mut cargo.subcommand(ours), "cargo", &mut script);
    }
    // For bash, clap_complete spells the hyphen in our name in two ways, and then no subcommand's
    // case matches.
    Ok(String::from_utf8(script)?.replace("cargo__subcmd__conformance", "cargo__conformance"))
}
