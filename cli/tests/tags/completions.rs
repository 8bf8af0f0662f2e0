//! Completion scripts.

use crate::project::{Project, Ran};

#[test]
fn bash_completes_commands_and_their_options() {
    let it = Project::new(&[]);
    let script = it.run("completions bash").exits(0).stdout;
    for (words, expected) in
        [("att", "attach"), ("attach --pu", "--push"), ("verify --fet", "--fetch")]
    {
        let ask =
            "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); handler=$(complete -p cargo-conformance | grep -o '_cargo[^ ]*')
            $handler cargo-conformance ${COMP_WORDS[COMP_CWORD]} ${COMP_WORDS[COMP_CWORD - 1]}; echo ${COMPREPLY[*]}";
        it.write("ask", &format!("{script}\nCOMP_WORDS=(cargo-conformance {words}); {ask}"));
        assert_eq!(Ran::of(&mut it.command("bash", "ask")).exits(0).stdout.trim(), expected);
    }
}

#[test]
fn every_shell_has_a_script() {
    let it = Project::new(&[]);
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let printed = it.run(&format!("completions {shell} --json")).exits(0).json();
        assert!(printed["script"].as_str().unwrap().contains("since-root"), "{shell}");
    }
}
