//! The columns of the text table.

use alloc::vec::Vec;

use conformance_manifest::Layout;

use super::{CHUNK_BYTES, HEADER_BYTES};
use crate::builder::Names;
use crate::bus::WhichManifest;
use crate::{BytePosition, Column};

/// The columns. A row is one chunk of a name or scenario, and a spare row is all zeros.
#[derive(Clone, Debug)]
pub struct Columns {
    /// The name of each column.
    pub names: Vec<&'static str>,
    /// 1 unless the row is spare.
    pub active: Column,
    /// The entries before this one.
    pub entry: Column,
    /// The chunks of this entry before this one.
    pub depth: Column,
    /// The entry's kind.
    pub kind: Column,
    /// 1 in a scenario, and 0 in a name.
    pub in_scenario: Column,
    /// 1 in the first chunk of a name or scenario.
    pub opens: Column,
    /// 1 in the first chunk of one with 128 bytes or more.
    pub long: Column,
    /// The bytes of the name or scenario from this chunk on.
    pub remaining: Column,
    /// Where `header` starts, or `bytes` in a layout without one.
    pub place: BytePosition,
    /// In the canonical layout, the kind and length that stand before an opening chunk, with zeros
    /// in front.
    pub header: Option<[Column; HEADER_BYTES]>,
    /// The chunk, and then zeros.
    pub bytes: [Column; CHUNK_BYTES],
    /// The chunk's length divided by five, as that many ones.
    pub fives: [Column; 3],
    /// The remainder, as that many ones.
    pub ones: [Column; 4],
    /// 1 while the key equals the one before: up to this chunk, through each of its limbs, and
    /// after it.
    pub tied: [Column; 5],
    /// The limbs of the key before at this depth, where the two are tied up to it.
    pub previous: [Column; 3],
    /// That key's kind.
    pub previous_kind: Column,
    /// By how much the key exceeds the one before, in the first limb that differs.
    pub gap: Column,
    /// How often the chunk is looked up.
    pub used: Column,
    /// In the earlier manifest, 1 if the entry is kept, and its position in the later one.
    pub kept: Option<[Column; 2]>,
}

impl Columns {
    /// The columns for one manifest.
    pub fn new(layout: Layout, side: WhichManifest) -> Self {
        let mut names = Names::default();
        Self {
            active: names.one("active"),
            entry: names.one("entry"),
            depth: names.one("depth"),
            kind: names.one("kind"),
            in_scenario: names.one("in_scenario"),
            opens: names.one("opens"),
            long: names.one("long"),
            remaining: names.one("remaining"),
            place: BytePosition::new(&mut names),
            header: (layout == Layout::Canonical).then(|| names.array("header")),
            bytes: names.array("bytes"),
            fives: names.array("fives"),
            ones: names.array("ones"),
            tied: names.array("tied"),
            previous: names.array("previous"),
            previous_kind: names.one("previous_kind"),
            gap: names.one("gap"),
            used: names.one("used"),
            kept: (side == WhichManifest::Earlier)
                .then(|| [names.one("kept"), names.one("target")]),
            names: names.0,
        }
    }
}
