//! Values to try for a part whose type refused the ordinary one.

use super::node::{Node, NodeKind};
use super::scale;

/// The forms of text that well-known types parse.
const TEXTS: &[&str] = &[
    "17",
    "1.5",
    "ABC",
    "AB",
    "0a1b",
    "0x0a1b",
    "YWJj",
    "1.2.3",
    "192.0.2.1",
    "2001:db8::1",
    "192.0.2.1:80",
    "[2001:db8::1]:80",
    "192.0.2.0/24",
    "2001-02-03T04:05:06Z",
    "2001-02-03T04:05:06",
    "2001-02-03",
    "04:05:06",
    "17s",
    "https://example.org/a",
    "01234567-89ab-4def-8123-456789abcdef",
];
/// The lengths of keys, hashes and signatures, among others.
const LENGTHS: &[i128] =
    &[16, 32, 1, 2, 3, 4, 6, 8, 10, 12, 20, 24, 33, 40, 48, 64, 65, 96, 128, 0];

/// Whether a type's name is its alone. serde gives one name to every field of a struct that has
/// `with`.
pub(super) fn is_one_type(type_name: &str) -> bool {
    !type_name.is_empty() && !type_name.contains("::__") && !type_name.ends_with("::Content<'_>")
}

/// The whole numbers in a complaint, which often lists the values or the length that it wants.
pub(super) fn numbers_in(message: &str) -> Vec<i128> {
    let words = message.split(|letter: char| !letter.is_ascii_digit() && letter != '-');
    words.filter_map(|word| word.parse().ok()).collect()
}

/// Other values for a part, the likeliest first. `is_whole` says that any value of the part's type
/// will do.
pub(super) fn guesses<'a>(
    part: &'a Node,
    is_whole: bool,
    examples: &'a [Node],
    message: &'a str,
) -> impl Iterator<Item = Node> + 'a {
    let is_same_type = |node: &Node| {
        let is_same_field = node.name == part.name && node.reader == part.reader;
        is_whole
            && node.type_name == part.type_name
            && (is_one_type(part.type_name) || is_same_field)
    };
    // An example of a whole tagged enum would replace the variant that is being learnt, so it comes
    // last.
    let mut early = parts_of(examples, &is_same_type);
    let late = if part.unhinted && !part.children.is_empty() {
        std::mem::take(&mut early)
    } else {
        Vec::new()
    };
    let is_leaf = |node: &Node| node.children.is_empty() || node.is_container();
    let leaves = part.select(&[], &is_leaf);
    let one_changed = leaves.into_iter().rev().flat_map(move |location| {
        leaf_guesses(part.at(&location), examples, message).into_iter().map(move |leaf| {
            let mut guess = part.clone();
            guess.at_mut(&location).assign(&leaf);
            guess
        })
    });
    let all_changed = [(1, 1), (100, -1), (1, 0), (0, 0)]
        .into_iter()
        .map(|(start, step)| counted(part, start, step));
    let is_compound = part.size() > 2;
    early.into_iter().chain(all_changed.filter(move |_| is_compound)).chain(one_changed).chain(late)
}

fn parts_of(examples: &[Node], test: &dyn Fn(&Node) -> bool) -> Vec<Node> {
    let parts = |example: &Node| -> Vec<Node> {
        example.select(&[], test).iter().map(|location| example.at(location).clone()).collect()
    };
    examples.iter().flat_map(parts).collect()
}

/// The part with its integers counting from `start`, for a check such as `low < high`.
fn counted(part: &Node, start: i128, step: i128) -> Node {
    let mut guess = part.clone();
    for (index, location) in
        part.select(&[], &|node| matches!(node.kind, NodeKind::Integer(_))).iter().enumerate()
    {
        *guess.at_mut(location) = scale::moved(part.at(location), start + step * index as i128);
    }
    guess
}

fn leaf_guesses(leaf: &Node, examples: &[Node], message: &str) -> Vec<Node> {
    let with = |kind: NodeKind| Node { kind, children: Vec::new(), ..*leaf };
    let mut guesses = parts_of(examples, &|node| match (&node.kind, &leaf.kind) {
        (NodeKind::Text(_), NodeKind::Text(_)) | (NodeKind::Bytes(_), NodeKind::Bytes(_)) => true,
        _ => leaf.unhinted && !leaf.name.is_empty() && node.name == leaf.name,
    });
    let mentioned = numbers_in(message).into_iter();
    let lengths = mentioned
        .clone()
        .filter(|length| (0..=4096).contains(length))
        .chain(LENGTHS.iter().copied());
    let positions: Vec<i128> = match &leaf.kind {
        NodeKind::Bool(value) => vec![i128::from(!value)],
        NodeKind::Integer(integer) => {
            let powers =
                (1..=18).map(|power| 10i128.pow(power)).chain((3..64).map(|power| 1 << power));
            let all = mentioned
                .chain([1, 2, 0, -1, integer.max, integer.min])
                .chain(powers)
                .chain(3..=255);
            all.filter(|value| (integer.min..=integer.max).contains(value)).collect()
        }
        NodeKind::F32(_) => [0.5, 1.0, 0.0, -0.5, 1000.5].map(scale::position_of_f32).to_vec(),
        NodeKind::F64(_) => [0.5, 1.0, 0.0, -0.5, 1000.5].map(scale::position_of_f64).to_vec(),
        NodeKind::Char(_) => ['A', '1', '+'].map(|letter| u32::from(letter).into()).to_vec(),
        NodeKind::Text(_) => {
            // A complaint may quote the words that it takes.
            let quoted = message.split(['`', '"', '\'']).skip(1).step_by(2);
            guesses.extend(
                TEXTS
                    .iter()
                    .copied()
                    .chain(quoted)
                    .map(|text| with(NodeKind::Text(text.to_owned()))),
            );
            let hex = |length: i128| {
                with(NodeKind::Text("a1".chars().cycle().take(length as usize).collect()))
            };
            guesses.extend(lengths.map(hex));
            Vec::new()
        }
        NodeKind::Bytes(_) | NodeKind::List | NodeKind::Map => lengths.collect(),
        NodeKind::Option => vec![0],
        _ => Vec::new(),
    };
    guesses.extend(positions.into_iter().map(|position| scale::moved(leaf, position)));
    guesses
}
