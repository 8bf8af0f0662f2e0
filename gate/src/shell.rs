//! Writing commands that people paste into a shell.

use conformance_manifest::Escaped;

/// Quotes one word for a POSIX shell.
///
/// A character that a report would escape, such as a zero-width one, is spelt with `printf`, so
/// that the word is still right once it has been printed and pasted.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=:@./,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_string();
    }
    let mut quoted = String::from("'");
    for character in word.chars() {
        let text = character.to_string();
        match character {
            '\'' => quoted += r"'\''",
            _ if shown(&text) == text => quoted += &text,
            _ => {
                let octal: String = text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
                quoted += &format!("'\"$(printf '{octal}')\"'");
            }
        }
    }
    // A report would escape `##[`, which starts a command of GitHub's runner.
    quoted.replace("##[", "##''[") + "'"
}

/// Text with whatever could steer a terminal escaped. Backslashes stay, so that a printed command
/// can be pasted.
pub fn shown(text: &str) -> String {
    text.split('\\').map(|part| Escaped(part.as_bytes()).to_string()).collect::<Vec<_>>().join("\\")
}
