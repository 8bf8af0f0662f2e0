//! Runs the user's code on a draft. Nothing else in the generator knows the user's type.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::complaint::{Complaint, RefusedDraft};
use super::filler::Filler;
use super::node::Node;
use super::{Builder, Codec};

/// Two items of a hash set keep their order this many times with odds of one in four billion.
const REPEATS: usize = 32;

/// Why a draft is no sample.
pub(super) enum TrialFailure {
    Refused(RefusedDraft),
    /// The codec cannot write the value and read it back.
    Uncarried(String),
    /// The value does not always have the same bytes.
    Unstable,
    /// The decoder panicked, with this message.
    Panicked(String),
}

/// How far a draft is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Build,
    /// The value is built and turned back into a draft.
    Capture,
    /// The value is built and shown with `Debug`.
    Debug,
    /// The value is built, encoded and decoded.
    Carry,
}

#[derive(Default)]
pub(super) struct TrialResult {
    pub bytes: Vec<u8>,
    pub captured: Option<Node>,
    pub debug: String,
}

pub(super) trait Subject {
    fn run(
        &self,
        label: &str,
        draft: &mut Node,
        filler: &mut Filler,
        depth: Depth,
    ) -> Result<TrialResult, TrialFailure>;
    fn example_count(&self) -> usize;
    fn example_bytes(&self, label: &str, index: usize) -> Result<Vec<u8>, TrialFailure>;
    fn example_draft(&self, index: usize, readable: bool) -> Option<Node>;
}

pub(super) struct Typed<'a, T> {
    pub codec: &'a Codec<'a, T>,
    pub examples: &'a [T],
    pub builder: &'a dyn Builder<T>,
}

fn panic_message(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    text.or(payload.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message").to_owned()
}

fn guarded<R>(run: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(run)).map_err(panic_message)
}

/// How many round trips show that the items of a draft keep their order.
fn repeats(draft: &Node, is_checked: bool) -> usize {
    let is_checked = is_checked || draft.may_be_checked();
    let own = match draft.children.len() {
        2..=16 if draft.is_collection() && is_checked => REPEATS,
        _ => 1,
    };
    let parents = draft.children.iter().filter(|child| !child.children.is_empty());
    parents.map(|child| repeats(child, is_checked)).fold(own, usize::max)
}

impl<T> Typed<'_, T> {
    /// An encoder that panics cannot write the value, as one that returns an error cannot.
    fn encode(&self, value: &T) -> Result<Vec<u8>, TrialFailure> {
        guarded(|| (self.codec.encode)(value))
            .and_then(|result| result)
            .map_err(TrialFailure::Uncarried)
    }

    fn carry(&self, value: &T, repeats: usize) -> Result<Vec<u8>, TrialFailure> {
        let bytes = self.encode(value)?;
        for _ in 0..repeats {
            let decoded =
                guarded(|| (self.codec.decode)(&bytes)).map_err(TrialFailure::Panicked)?;
            if self.encode(&decoded.map_err(TrialFailure::Uncarried)?)? != bytes {
                return Err(TrialFailure::Unstable);
            }
        }
        Ok(bytes)
    }
}

impl<T> Subject for Typed<'_, T> {
    fn run(
        &self,
        label: &str,
        draft: &mut Node,
        filler: &mut Filler,
        depth: Depth,
    ) -> Result<TrialResult, TrialFailure> {
        (self.codec.trying)(label);
        filler.enclosing.clear();
        filler.open_holes.clear();
        let built =
            guarded(|| self.builder.build(draft, filler)).map_err(TrialFailure::Panicked)?;
        let value = built.map_err(TrialFailure::Refused)?;
        let mut outcome = TrialResult::default();
        match depth {
            Depth::Build => {}
            Depth::Debug => {
                outcome.debug = self
                    .codec
                    .debug
                    .and_then(|show| guarded(|| show(&value)).ok())
                    .unwrap_or_default()
            }
            Depth::Capture => {
                outcome.captured = guarded(|| self.builder.draft(&value, false)).ok().flatten()
            }
            Depth::Carry => outcome.bytes = self.carry(&value, repeats(draft, false))?,
        }
        Ok(outcome)
    }

    fn example_count(&self) -> usize {
        self.examples.len()
    }

    fn example_bytes(&self, label: &str, index: usize) -> Result<Vec<u8>, TrialFailure> {
        (self.codec.trying)(label);
        self.carry(&self.examples[index], REPEATS)
    }

    fn example_draft(&self, index: usize, readable: bool) -> Option<Node> {
        guarded(|| self.builder.draft(&self.examples[index], readable)).ok().flatten()
    }
}

impl TrialFailure {
    pub fn into_refusal(self) -> RefusedDraft {
        match self {
            Self::Refused(refusal) => refusal,
            Self::Panicked(_) => RefusedDraft::new(Vec::new(), Complaint::Panic),
            other => RefusedDraft::new(Vec::new(), Complaint::Other(other.reason())),
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Refused(refusal) => refusal.complaint.to_string(),
            Self::Uncarried(message) => {
                format!("the codec cannot write it and read it back ({message})")
            }
            Self::Unstable => "it has other bytes once it is decoded and encoded again".to_owned(),
            Self::Panicked(message) => format!("decoding it panicked ({message})"),
        }
    }
}
