//! The gate before a proof.

use crate::project::Project;

#[test]
fn prove_refuses_a_difference_even_at_alpha() {
    let project = Project::blessed(&[("a", "alpha|a::One|1; alpha|a::Two|2")]);
    for (entries, code) in [
        ("alpha|a::One|1; alpha|a::Two|3", "drift"),
        ("alpha|a::One|1; alpha|a::Two|2; alpha|a::New|3", "unrecorded"),
        ("alpha|a::One|1", "stale"),
    ] {
        project.entries("a", entries);
        project.run("prove --output proof").fails(&[code]);
        assert!(!project.path("proof").exists());
    }
    project.run("bless").exits(0);
    project.run("prove --output proof").exits(0);
    project.run(&format!("verify proof --root {}", project.root())).exits(0);
}
