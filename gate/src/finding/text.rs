//! Shows where two texts differ.

/// How many lines of each side are shown.
const MAX_LINES: usize = 8;

/// Characters shown before the first difference in a long line, and in all.
const LEAD: usize = 40;
const WINDOW: usize = 110;

/// The lines between those that the texts share at each end: the old after `-`, and the new after
/// `+`.
pub fn text_diff(old: &str, new: &str) -> Vec<String> {
    let (old, new): (Vec<_>, Vec<_>) = (old.split('\n').collect(), new.split('\n').collect());
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    let first_lines = old.first().zip(new.first());
    let column = first_lines
        .map_or(0, |(old, new)| old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count());
    let start = if column + LEAD > WINDOW { column - LEAD } else { 0 };
    let mut lines = Vec::new();
    for (sign, side) in [('-', old), ('+', new)] {
        for (index, line) in side.iter().take(MAX_LINES).enumerate() {
            lines.push(format!("{sign} {}", window(line, if index == 0 { start } else { 0 })));
        }
        lines.extend((side.len() > MAX_LINES).then(|| format!("{sign} ...")));
    }
    lines
}

fn window(line: &str, start: usize) -> String {
    let shown: String = line.chars().skip(start).take(WINDOW).collect();
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{shown}{}", dots(start > 0), dots(line.chars().count() > start + WINDOW))
}
