//! `nox!` runs every scenario, on the VM that the user means.

use crate::project::{COMMAND, Project, Ran};

/// A VM of the workspace's own: the published one, which a variable makes stingy.
const VM: &str = r#"
pub use published::*;

pub fn reduce_with_registry<const N: usize>(
    arena: &mut Reduction<N>, object: Order, formula: Order, budget: u64,
    calls: &NullCalls, rows: &mut VecTrace, jets: &JetRegistry<N>,
) -> Outcome {
    let budget = budget - u64::from(std::env::var_os("STINGY").is_some());
    published::reduce_with_registry(arena, object, formula, budget, calls, rows, jets)
}

#[cfg(test)]
conformance::gate!();
"#;

#[test]
fn a_workspace_with_its_own_vm_must_choose_and_no_scenario_is_skipped() {
    let project = Project::new(&["cyber-nox"]);
    let write = |choice: &str| {
        let source = format!("{VM}#[cfg(test)]\nconformance::nox!(tier = gamma{choice});");
        project.source(
            "cyber-nox",
            &source,
            "published = { package = 'cyber-nox', version = '=0.2.0' }",
        );
        project.edit(
            "cyber-nox/Cargo.toml",
            "conformance.path",
            "conformance.features = ['nox']\nconformance.path",
        );
    };
    project.write("cyber-nox/conformance/nox/seven.nox", "[1 7]\nresult 7");
    write("");
    project.run("bless --tier=gamma").fails(&["bad-scenario"]).says("`vm = crate`");

    write(", vm = crate");
    project.run("bless --tier=gamma").exits(0).says("2 changes blessed");
    let mut changed = project.command(COMMAND, "check");
    Ran::of(changed.env("STINGY", "1"))
        .exits(1)
        .says("nox::reduce@v1 :: \"seven\" (gamma) has drifted");

    project.write("cyber-nox/conformance/nox/README.md", "Not a scenario.");
    project.write("cyber-nox/conformance/nox/wrong.NOX", "[1 7]\nresult 8");
    project.write("cyber-nox/conformance/nox/saved.nox.txt", "[1 7]");
    let ran = project.run("check").exits(1).omits("README");
    ran.says("wrong.NOX: the run does not meet its expectation").says("saved.nox.txt is not run");
}
