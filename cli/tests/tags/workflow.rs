//! The files that publishers copy, with stand-ins for the programs that they run.

use std::{env, fs};

use crate::project::{CHECKOUT, Project, Ran};
use crate::publisher::{Publisher, line};

/// A `gh` whose one release, the folder `release`, takes no upload once it is published.
const IMMUTABLE_GH: &str = r#"#!/bin/sh
case $2 in
view) ls release ;;
create) mkdir release && cp "$4" "$5" release && echo "$@" ;;
download) cat "release/$5" ;;
upload) test -e draft && cp "$4" release ;;
esac
"#;

/// Puts a program first on the `PATH` that it returns.
fn path_with(it: &Project, name: &str, script: &str) -> String {
    it.write(&format!("away/bin/{name}"), script);
    Ran::of(&mut it.command("chmod", &format!("+x away/bin/{name}"))).exits(0);
    format!("{}:{}", it.path("away/bin").display(), env::var("PATH").unwrap())
}

#[test]
fn an_immutable_release_gets_its_files_and_a_rerun_passes() {
    let it = Project::new(&[]);
    let workflow = fs::read_to_string(format!("{CHECKOUT}/examples/release/release.yml")).unwrap();
    it.write("last-step", workflow.rsplit_once("run: |\n").unwrap().1);
    let path = path_with(&it, "gh", IMMUTABLE_GH);
    let variables =
        [("PATH", path.as_str()), ("RUNNER_TEMP", "."), ("GITHUB_REF_NAME", "v2.0-rc.1")];
    let run = || Ran::of(it.command("bash", "-e last-step").envs(variables));
    it.write("conformance.proof", "proof");
    it.write("conformance.manifest", "manifest");
    run().exits(0).says("--prerelease");
    run().exits(0);

    fs::remove_file(it.path("release/conformance.manifest")).unwrap();
    run().exits(1);
    it.write("draft", "");
    run().exits(0);
    assert_eq!(
        [it.read("release/conformance.proof"), it.read("release/conformance.manifest")],
        ["proof", "manifest"]
    );
}

#[test]
fn a_final_release_is_proved_since_the_last_final_one_however_tags_are_spelled() {
    let it = Publisher::new();
    let path = path_with(&it, "cargo", "#!/bin/sh\necho \"$@\"\n");
    it.write("snaps/encoding.snap", &line("shop::Order@v1", 2));
    for (pattern, tag, since) in [
        ("v*", "v1.1+build-5", " --since v1"),
        ("v*", "v2.0rc1", " --since v1.1+build-5"),
        ("v*", "v2.0.0-1", " --since v2.0rc1"),
        ("v*", "v2.0.0", " --since v1.1+build-5"),
        ("sha2-v*", "sha2-v1.0-beta", ""),
        ("sha2-v*", "sha2-v1.0", ""),
        ("sha2-v*", "sha2-v1.1", " --since sha2-v1.0"),
    ] {
        it.commit(tag);
        it.git(&format!("tag {tag}"));
        let mut script =
            it.command("bash", &format!("'{CHECKOUT}/examples/release/attach-proof.sh' {tag}"));
        let ran = Ran::of(script.env("PATH", &path).env("RELEASE_TAGS", pattern)).exits(0);
        assert_eq!(ran.stdout, format!("conformance attach {tag} --push origin{since}\n"));
    }
}
