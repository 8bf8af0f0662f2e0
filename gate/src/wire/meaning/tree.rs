//! Takes apart JSON and `Debug` text. A hand-written `Debug` may print anything, so nothing is an
//! error.

use std::ops::Range;

/// What lies deeper than this is one word.
const MAX_DEPTH: usize = 200;

/// A word or a quoted string, or items in brackets, or a word and then such items.
pub struct DebugNode<'a> {
    /// What comes before the bracket, or all of the node if it has none.
    pub word: &'a str,
    pub bracket: Option<u8>,
    pub items: Vec<DebugItem<'a>>,
}

/// `key: value`, or only a value.
pub struct DebugItem<'a> {
    pub key: Option<DebugNode<'a>>,
    pub value: DebugNode<'a>,
    span: Range<usize>,
}

impl DebugNode<'_> {
    /// Whether `Debug` printed a set or a map here.
    pub fn is_set(&self) -> bool {
        self.word.is_empty() && self.bracket == Some(b'{')
    }
}

/// The text as a tuple of its parts. Well-formed text has one.
pub fn parse(text: &str) -> DebugNode<'_> {
    let mut parser = DebugParser { text, at: 0 };
    let mut items = Vec::new();
    while parser.peek().is_some() {
        items.extend(parser.items(0));
    }
    DebugNode { word: "", bracket: Some(b'('), items }
}

/// `Debug` text with the items of each set and map sorted, since a hash table has another order in
/// each run.
pub fn with_sorted_sets(text: &str) -> String {
    // A struct has a space after its brace. Most texts have no other brace, and need not be parsed.
    let has_set = text.split('{').skip(1).any(|rest| !rest.starts_with([' ', '}']));
    if has_set { sorted(text, 0..text.len(), &[&parse(text)]) } else { text.into() }
}

/// The part `span` of the text, which holds `nodes`, with each item put in its sorted place.
fn sorted(text: &str, span: Range<usize>, nodes: &[&DebugNode<'_>]) -> String {
    let (mut out, mut at) = (String::new(), span.start);
    for node in nodes {
        let sort_item = |item: &DebugItem<'_>| {
            let parts: Vec<_> = item.key.iter().chain([&item.value]).collect();
            sorted(text, item.span.clone(), &parts)
        };
        let mut texts: Vec<_> = node.items.iter().map(sort_item).collect();
        if node.is_set() {
            texts.sort();
        }
        for (place, item) in node.items.iter().zip(&texts) {
            out.extend([&text[at..place.span.start], item]);
            at = place.span.end;
        }
    }
    out + &text[at..span.end]
}

struct DebugParser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> DebugParser<'a> {
    /// The next byte that is not a space.
    fn peek(&mut self) -> Option<u8> {
        while self.text.as_bytes().get(self.at) == Some(&b' ') {
            self.at += 1;
        }
        self.text.as_bytes().get(self.at).copied()
    }

    /// Reads items, and the bracket that closes them.
    fn items(&mut self, depth: usize) -> Vec<DebugItem<'a>> {
        let mut items = Vec::new();
        while let Some(next) = self.peek() {
            if matches!(next, b',' | b':' | b')' | b']' | b'}') {
                self.at += 1;
                if matches!(next, b',' | b':') {
                    continue;
                }
                break;
            }
            let start = self.at;
            let (mut key, mut value) = (None, self.node(depth));
            if self.peek() == Some(b':') {
                self.at += 1;
                key = Some(std::mem::replace(&mut value, self.node(depth)));
            }
            let end = start + self.text[start..self.at].trim_end_matches(' ').len();
            items.push(DebugItem { key, value, span: start..end });
        }
        items
    }

    fn node(&mut self, depth: usize) -> DebugNode<'a> {
        self.peek();
        let rest = &self.text[self.at..];
        let quoted =
            if depth < MAX_DEPTH { quoted_length(rest.as_bytes()) } else { Some(rest.len()) };
        let length = quoted.unwrap_or_else(|| word_length(rest.as_bytes()));
        self.at += length;
        let bracket = self.peek().filter(|next| quoted.is_none() && b"([{".contains(next));
        self.at += usize::from(bracket.is_some());
        let items = if bracket.is_some() { self.items(depth + 1) } else { Vec::new() };
        DebugNode { word: rest[..length].trim_end_matches(' '), bracket, items }
    }
}

/// The length of the string, byte string or character that `text` starts with, if it does.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let (quote, mut at) = match text {
        [quote @ (b'"' | b'\''), ..] => (*quote, 1),
        [b'b', b'"', ..] => (b'"', 2),
        _ => return None,
    };
    while at < text.len() && text[at] != quote {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(text.len().min(at + 1))
}

/// A colon ends a word only before a space, so that an address or a path is one word.
fn word_length(text: &[u8]) -> usize {
    let ends_word = |&at: &usize| b",()[]{}\"".contains(&text[at]) || text[at..].starts_with(b": ");
    (0..text.len()).find(ends_word).unwrap_or(text.len())
}
