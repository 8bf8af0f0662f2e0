//! Nouns: field elements and pairs of nouns.

use std::str::FromStr;

/// The Goldilocks prime. Atoms are below it.
const P: u64 = 0xffff_ffff_0000_0001;

/// How deeply pairs may nest. `[a b c]` is two deep.
pub const MAX_DEPTH: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NounToken {
    Atom(u64),
    /// Joins the two latest nouns.
    Pair,
}

/// The top of a noun whose parts are already built as `T`.
pub enum Node<T> {
    /// A field element.
    Atom(u64),
    /// A head and a tail.
    Pair(T, T),
}

/// A noun, kept flat in the order it is built so that nothing here recurses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Noun(Vec<NounToken>);

/// Why some text is not a noun.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NounError {
    /// A word is not a field element.
    #[error("expected a decimal number below {P}, found {0:?}")]
    Atom(String),
    /// Brackets hold fewer than two nouns.
    #[error("`[...]` needs two or more nouns")]
    TooFew,
    /// A bracket has no partner.
    #[error("the brackets do not match")]
    Unbalanced,
    /// There is no noun, or more than one.
    #[error("expected one noun, found {0}")]
    NotOne(usize),
    /// Pairs nest deeper than [`MAX_DEPTH`].
    #[error("the noun is more than {MAX_DEPTH} deep")]
    TooDeep,
}

impl Noun {
    /// The atom 0.
    pub fn zero() -> Self {
        Self(vec![NounToken::Atom(0)])
    }

    /// Builds the noun from its leaves up, heads before tails. Stops if `node` does.
    pub fn build<T>(&self, mut node: impl FnMut(Node<T>) -> Option<T>) -> Option<T> {
        let mut built = Vec::new();
        for step in &self.0 {
            let parts = match *step {
                NounToken::Atom(value) => Node::Atom(value),
                NounToken::Pair => {
                    let tail = built.pop()?;
                    Node::Pair(built.pop()?, tail)
                }
            };
            built.push(node(parts)?);
        }
        built.pop()
    }
}

/// Reads a decimal number, in which `_` may separate digits.
pub(super) fn decimal(word: &str) -> Option<u64> {
    word.starts_with(|first: char| first.is_ascii_digit())
        .then(|| word.replace('_', "").parse().ok())?
}

impl FromStr for Noun {
    type Err = NounError;

    fn from_str(text: &str) -> Result<Self, NounError> {
        let mut steps = Vec::new();
        // The depth of each finished noun, and where in that list each open bracket starts.
        let (mut depths, mut open) = (Vec::<usize>::new(), Vec::new());
        for word in text.replace('[', " [ ").replace(']', " ] ").split_whitespace() {
            match word {
                "[" if open.len() == MAX_DEPTH => return Err(NounError::TooDeep),
                "[" => open.push(depths.len()),
                "]" => {
                    let items = depths.split_off(open.pop().ok_or(NounError::Unbalanced)?);
                    let depth = items.iter().copied().rev().reduce(|tail, head| tail.max(head) + 1);
                    match depth.filter(|_| items.len() > 1).ok_or(NounError::TooFew)? {
                        depth if depth > MAX_DEPTH => return Err(NounError::TooDeep),
                        depth => depths.push(depth),
                    }
                    steps.extend(std::iter::repeat_n(NounToken::Pair, items.len() - 1));
                }
                _ => {
                    let value = decimal(word).filter(|&value| value < P);
                    steps.push(NounToken::Atom(
                        value.ok_or_else(|| NounError::Atom(word.chars().take(40).collect()))?,
                    ));
                    depths.push(0);
                }
            }
        }
        match (open.is_empty(), depths.len()) {
            (false, _) => Err(NounError::Unbalanced),
            (true, 1) => Ok(Self(steps)),
            (true, found) => Err(NounError::NotOne(found)),
        }
    }
}
