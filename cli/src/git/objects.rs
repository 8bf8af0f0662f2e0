//! Reading objects through one long-lived `git cat-file`, since starting git costs more than a
//! read.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};

/// The most that a commit or the listing of one folder may hold.
const MAX_LISTING_BYTES: usize = 64 << 20;

/// How many folder items are remembered. Neighbouring commits share most of their folders.
const MAX_REMEMBERED_ITEMS: usize = 200_000;

/// What a name in a committed folder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    File,
    Folder,
    Link,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Item {
    pub mode: Mode,
    pub id: String,
}

/// The items of one folder, by name.
pub(super) type Listing = Arc<BTreeMap<String, Item>>;

/// An object is larger than its reader allows. None of its bytes were read.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge {
    /// The limit in bytes.
    pub limit: usize,
}

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "it is larger than the limit of {} bytes", self.limit)
    }
}

impl std::error::Error for TooLarge {}

pub(super) struct Object {
    pub id: String,
    pub kind: String,
    pub bytes: Vec<u8>,
}

/// The objects of one repository.
#[derive(Debug)]
pub(super) struct Objects(Mutex<State>);

#[derive(Debug)]
struct State {
    command: Command,
    process: Option<Process>,
    listings: HashMap<String, Listing>,
    remembered_items: usize,
}

impl Objects {
    /// `git` is a command that selects the repository. It starts at the first read.
    pub fn new(mut git: Command) -> Self {
        git.args(["cat-file", "--batch"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Self(Mutex::new(State {
            command: git,
            process: None,
            listings: HashMap::new(),
            remembered_items: 0,
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The object with this name, if the repository has it.
    pub fn read(&self, name: &str, limit: usize) -> Result<Option<Object>> {
        let mut state = self.state();
        let mut process = match state.process.take() {
            Some(process) => process,
            None => Process(state.command.spawn().context("cannot run git")?),
        };
        // After an error git may be in the middle of an answer, so the process is not put back.
        let object = process.ask(name, limit)?;
        state.process = Some(process);
        Ok(object)
    }

    /// The commit that an id names, through any tags.
    pub fn commit(&self, id: &str) -> Result<Option<String>> {
        Ok(self.read(&format!("{id}^{{commit}}"), MAX_LISTING_BYTES)?.map(|commit| commit.id))
    }

    /// The items of a tree, or those at the top of a commit.
    pub fn listing(&self, id: &str) -> Result<Option<Listing>> {
        if let Some(listing) = self.state().listings.get(id) {
            return Ok(Some(listing.clone()));
        }
        let Some(tree) = self.read(&format!("{id}^{{tree}}"), MAX_LISTING_BYTES)? else {
            return Ok(None);
        };
        let listing =
            Arc::new(parse_tree(&tree).with_context(|| format!("git's tree {id} is damaged"))?);

        let mut state = self.state();
        if state.remembered_items > MAX_REMEMBERED_ITEMS {
            state.listings.clear();
            state.remembered_items = 0;
        }
        state.remembered_items += listing.len();
        state.listings.insert(id.to_string(), listing.clone());
        Ok(Some(listing))
    }
}

/// A tree is a run of `MODE NAME`, a zero byte and a binary id as long as the tree's own.
fn parse_tree(tree: &Object) -> Option<BTreeMap<String, Item>> {
    let mut rest = tree.bytes.as_slice();
    let mut items = BTreeMap::new();
    while !rest.is_empty() {
        let end = rest.iter().position(|&byte| byte == 0)?;
        let text = String::from_utf8_lossy(&rest[..end]);
        let (mode, name) = text.split_once(' ')?;
        let mode = match u32::from_str_radix(mode, 8).ok()? & 0o170000 {
            0o040000 => Mode::Folder,
            0o100000 => Mode::File,
            0o120000 => Mode::Link,
            _ => Mode::Submodule,
        };
        let (id, after) = rest[end + 1..].split_at_checked(tree.id.len() / 2)?;
        items.insert(name.to_string(), Item { mode, id: hex::encode(id) });
        rest = after;
    }
    Some(items)
}

#[derive(Debug)]
struct Process(Child);

impl Process {
    fn ask(&mut self, name: &str, limit: usize) -> Result<Option<Object>> {
        const STOPPED: &str = "git stopped, as it does in a damaged clone, or in a partial one that cannot reach its remote";
        let pipes = self.0.stdin.as_mut().zip(self.0.stdout.as_mut());
        let (questions, answers) = pipes.context(STOPPED)?;
        questions.write_all(format!("{name}\n").as_bytes()).context(STOPPED)?;

        // Git sends nothing past this answer, so the buffer cannot take bytes of the next one.
        let mut answer = BufReader::new(answers);
        let mut header = String::new();
        answer.read_line(&mut header).context(STOPPED)?;
        let (id, kind, size) = match header.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "missing"] => return Ok(None),
            [id, kind, size] => (id, kind, size.parse::<u64>()?),
            _ => bail!(STOPPED),
        };
        ensure!(size <= limit as u64, TooLarge { limit });

        // A line break follows the object.
        let mut bytes = vec![0; size as usize + 1];
        answer.read_exact(&mut bytes).context(STOPPED)?;
        bytes.pop();
        Ok(Some(Object { id: id.into(), kind: kind.into(), bytes }))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It only reads, so nothing is lost. Both calls fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
