//! The layout of the files that `bless` writes, which lets git merge changes to different entries.
//!
//! Git refuses to merge two changes unless an untouched line stands between them. So all that a
//! file says about one key is kept together in a block, which starts with a line of its own that
//! never changes and ends with a blank one. The first line must differ from block to block: if it
//! did not, git would see a new block as starting one line later, and so as touching the entry
//! after it.

use std::collections::BTreeMap;

use conformance_manifest::{HashVersion, Key};

/// What starts each block's first line, after the `#`.
pub(super) const SPACER: &str = "~";

/// The lines of a file, by the key that they are about. Those about no entry come first.
#[derive(Default)]
pub(super) struct Blocks(BTreeMap<Option<Key>, Vec<String>>);

impl Blocks {
    pub fn push(&mut self, key: Option<&Key>, line: String) {
        self.0.entry(key.cloned()).or_default().push(line);
    }

    /// The file's text, below the lines of its header.
    pub fn render(self, header: &[String]) -> String {
        let mut text = header.join("\n") + "\n\n";
        for (key, lines) in self.0 {
            let key_text = key.map(|key| key.text()).unwrap_or_default();
            let digest = conformance_hemera::hash(HashVersion::V0_4, key_text.as_bytes());
            text += &format!("#{SPACER}{}\n{}\n\n", hex::encode(&digest.0[..3]), lines.join("\n"));
        }
        text + &format!("#{SPACER}end\n")
    }
}
