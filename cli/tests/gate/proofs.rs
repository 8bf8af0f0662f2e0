//! The gate before a proof.

use crate::project::{ENCODINGS, Project};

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

#[test]
fn an_enforced_entry_that_no_build_can_check_is_never_proved_silently() {
    let project = Project::blessed(&[("a", "gamma|a::One|1")]);
    let line = format!("a::Elsewhere  tier=gamma  h{}", "0".repeat(64));
    project.write(
        ENCODINGS,
        &format!("{}# cfg(target_os = \"redox\"): a::Elsewhere\n{line}\n", project.read(ENCODINGS)),
    );
    project.land("elsewhere");
    project.run("check").exits(0).says("1 unchecked");
    for command in ["prove --proof fast -o a.proof", "attach base --proof fast"] {
        project.run(command).exits(2).says("a::Elsewhere").says("--allow-unchecked");
        project
            .run(&format!("{command} --allow-unchecked"))
            .exits(0)
            .says(&format!("unchecked   {line}"));
        let report = project.run(&format!("{command} --allow-unchecked --json")).exits(0).json();
        assert_eq!(report["unchecked"][0]["name"], "a::Elsewhere");
    }
}
