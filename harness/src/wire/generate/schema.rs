//! Drafts and builds a borsh type from its schema.

use std::collections::BTreeMap;

use borsh::schema::{BorshSchemaContainer, Definition, Fields};
use borsh::{BorshDeserialize, BorshSchema, BorshSerialize};

use super::Builder;
use super::complaint::{Complaint, RefusedDraft};
use super::filler::Filler;
use super::node::{Choice, Integer, Name, Node, NodeKind, Style, intern, intern_list};

/// How one declared type lies on the wire.
struct WireLayout {
    kind: NodeKind,
    /// The name and type of each field, of each variant, or of the item.
    parts: Vec<(Name, Name)>,
    /// The width of the value, its tag or its length, in bytes.
    width: usize,
    /// The tag of each variant.
    tags: Vec<i64>,
}

pub(super) struct Schema {
    root: Name,
    layouts: BTreeMap<Name, WireLayout>,
}

impl WireLayout {
    fn new(declaration: &str, definition: &Definition) -> Self {
        let layout =
            |kind, parts, width: u8| Self { kind, parts, width: width.into(), tags: Vec::new() };
        let unnamed = |types: &[String]| types.iter().map(|name| ("", intern(name))).collect();
        match definition {
            Definition::Primitive(width) => match (declaration, width) {
                (_, 0) => layout(NodeKind::Unit, Vec::new(), 0),
                ("bool", _) => layout(NodeKind::Bool(true), Vec::new(), 1),
                ("f32", _) => layout(NodeKind::F32(0.0), Vec::new(), 4),
                ("f64", _) => layout(NodeKind::F64(0.0), Vec::new(), 8),
                (_, 1 | 2 | 4 | 8 | 16) => {
                    let signed =
                        declaration.starts_with('i') || declaration.starts_with("NonZeroI");
                    layout(
                        NodeKind::Integer(Integer::new(signed, u32::from(*width) * 8, 0)),
                        Vec::new(),
                        *width,
                    )
                }
                _ => layout(NodeKind::Tuple, vec![("", "u8"); usize::from(*width)], 0),
            },
            Definition::Sequence { length_width: 0, length_range, elements } => layout(
                NodeKind::Tuple,
                vec![("", intern(elements)); *length_range.start() as usize],
                0,
            ),
            Definition::Sequence { length_width, elements, .. } => {
                let kind = if declaration == "String" {
                    NodeKind::Text(String::new())
                } else {
                    NodeKind::List
                };
                layout(kind, vec![("", intern(elements))], *length_width)
            }
            Definition::Tuple { elements } => layout(NodeKind::Tuple, unnamed(elements), 0),
            Definition::Enum { variants, .. }
                if declaration.starts_with("Option<") && variants.len() == 2 =>
            {
                layout(NodeKind::Option, vec![("", intern(&variants[1].2))], 1)
            }
            Definition::Enum { tag_width, variants } => {
                let parts: Vec<_> = variants
                    .iter()
                    .map(|(_, name, content)| (intern(name), intern(content)))
                    .collect();
                let names: Vec<Name> = parts.iter().map(|part| part.0).collect();
                let choice = Choice {
                    variants: intern_list(&names),
                    index: 0,
                    abandoned: 0,
                    style: Style::External,
                };
                let tags = variants.iter().map(|variant| variant.0).collect();
                Self { tags, ..layout(NodeKind::Choice(choice), parts, *tag_width) }
            }
            Definition::Struct { fields: Fields::NamedFields(fields) } => layout(
                NodeKind::Struct,
                fields.iter().map(|(name, content)| (intern(name), intern(content))).collect(),
                0,
            ),
            Definition::Struct { fields: Fields::UnnamedFields(types) } => layout(
                if types.len() == 1 { NodeKind::Wrapper } else { NodeKind::Tuple },
                unnamed(types),
                0,
            ),
            Definition::Struct { fields: Fields::Empty } => layout(NodeKind::Unit, Vec::new(), 0),
        }
    }

    /// The type of a part's child.
    fn child_type(&self, kind: &NodeKind, index: usize) -> Option<Name> {
        let part = match kind {
            NodeKind::Choice(choice) => choice.index,
            NodeKind::List => 0,
            _ => index,
        };
        self.parts.get(part).map(|part| part.1)
    }
}

/// Writes a draft as borsh, and fills its holes on the way.
struct BorshWriter<'a> {
    schema: &'a Schema,
    filler: &'a mut Filler,
    bytes: Vec<u8>,
    location: Vec<usize>,
    /// The offset at which a decoder stopped, and the innermost part that reaches it.
    stop: Option<(usize, Option<Vec<usize>>)>,
}

impl BorshWriter<'_> {
    fn refuse(&self, complaint: Complaint) -> RefusedDraft {
        RefusedDraft::new(self.location.clone(), complaint)
    }

    fn write(
        &mut self,
        node: &mut Node,
        declaration: Name,
        is_variant: bool,
    ) -> Result<(), RefusedDraft> {
        let unknown = || Complaint::Other(format!("the schema does not define {declaration}"));
        let layout = self.schema.layouts.get(declaration).ok_or_else(|| self.refuse(unknown()))?;
        let is_new = matches!(node.kind, NodeKind::Hole);
        let is_named =
            matches!(layout.kind, NodeKind::Struct | NodeKind::Wrapper | NodeKind::Choice(_));
        if is_named && is_new && self.filler.is_endless(declaration) {
            return Err(self.refuse(Complaint::Endless));
        }
        if is_named {
            self.filler.enter(declaration, is_new);
        }
        if is_new {
            self.fill(node, layout);
        }
        // The schema does not show a hand-written decoder. A newtype is where one is likeliest to
        // check its content.
        (node.type_name, node.reader) = match layout.kind {
            NodeKind::List | NodeKind::Text(_) => ("alloc::__sequence", "alloc::__sequence"),
            NodeKind::Wrapper if !is_variant => (declaration, ""),
            _ => (declaration, declaration),
        };
        self.write_head(node, layout)?;
        for (index, child) in node.children.iter_mut().enumerate() {
            let child_type =
                layout.child_type(&node.kind, index).ok_or_else(|| self.refuse(unknown()))?;

            self.location.push(index);
            self.write(child, child_type, matches!(node.kind, NodeKind::Choice(_)))?;
            self.location.pop();
        }
        if let Some((offset, found @ None)) = &mut self.stop
            && self.bytes.len() >= *offset
        {
            *found = Some(self.location.clone());
        }
        if is_named {
            self.filler.enclosing.pop();
        }
        Ok(())
    }

    fn fill(&mut self, node: &mut Node, layout: &WireLayout) {
        self.filler.fill(node, layout.kind.clone());
        match layout.kind {
            NodeKind::Struct => {
                node.children = layout.parts.iter().map(|part| node.field(part.0)).collect()
            }
            NodeKind::Tuple => {
                node.children = (0..layout.parts.len()).map(|index| node.item(index)).collect()
            }
            _ => {}
        }
    }

    /// Writes what comes before a part's children.
    fn write_head(&mut self, node: &Node, layout: &WireLayout) -> Result<(), RefusedDraft> {
        let number: i128 = match &node.kind {
            NodeKind::Bool(value) => (*value).into(),
            NodeKind::Integer(Integer { signed: false, value: i128::MAX, .. }) => -1,
            NodeKind::Integer(integer) => integer.value,
            NodeKind::F32(value) => value.to_bits().into(),
            NodeKind::F64(value) => value.to_bits().into(),
            NodeKind::Text(text) => text.len() as i128,
            NodeKind::Choice(choice) => match layout.tags.get(choice.index) {
                Some(&tag) => tag.into(),
                None => return Err(self.refuse(Complaint::UnknownVariant(&[]))),
            },
            _ => node.children.len() as i128,
        };
        if matches!(node.kind, NodeKind::List | NodeKind::Text(_))
            && layout.width < 8
            && number >> (8 * layout.width) != 0
        {
            return Err(self.refuse(Complaint::Other("too long for its length prefix".to_owned())));
        }
        self.bytes.extend_from_slice(&number.to_le_bytes()[..layout.width.min(16)]);
        if let NodeKind::Text(text) = &node.kind {
            self.bytes.extend_from_slice(text.as_bytes());
        }
        Ok(())
    }
}

impl Schema {
    pub fn of<T: BorshSchema>() -> Self {
        let container = BorshSchemaContainer::for_type::<T>();
        let mut layouts =
            BTreeMap::from([("u8", WireLayout::new("u8", &Definition::Primitive(1)))]);
        layouts.extend(
            container
                .definitions()
                .map(|(name, definition)| (intern(name), WireLayout::new(name, definition))),
        );
        Self { root: intern(container.declaration()), layouts }
    }

    /// Reads the draft of a value from the front of its bytes.
    fn read(&self, bytes: &mut &[u8], declaration: Name) -> Option<Node> {
        let layout = self.layouts.get(declaration)?;
        let mut head = [0; 16];
        head.get_mut(..layout.width)?.copy_from_slice(bytes.split_off(..layout.width)?);
        let number = u128::from_le_bytes(head);
        let (kind, count) = match layout.kind {
            NodeKind::Bool(_) => (NodeKind::Bool(number != 0), 0),
            NodeKind::Integer(integer) => {
                let unused = 128 - integer.bits;
                let signed = ((number << unused) as i128) >> unused;
                let value =
                    if integer.signed { signed } else { number.try_into().unwrap_or(i128::MAX) };
                (NodeKind::Integer(Integer { value, ..integer }), 0)
            }
            NodeKind::F32(_) => (NodeKind::F32(f32::from_bits(number as u32)), 0),
            NodeKind::F64(_) => (NodeKind::F64(f64::from_bits(number as u64)), 0),
            NodeKind::Text(_) => (
                NodeKind::Text(
                    String::from_utf8(bytes.split_off(..number as usize)?.to_vec()).ok()?,
                ),
                0,
            ),
            NodeKind::Choice(choice) => {
                let index = layout.tags.iter().position(|&tag| tag as u128 == number)?;
                (NodeKind::Choice(Choice { index, ..choice }), 1)
            }
            NodeKind::List | NodeKind::Option => (layout.kind.clone(), number as usize),
            _ => (layout.kind.clone(), layout.parts.len()),
        };
        let child = |index: usize| {
            let name = if kind == NodeKind::Struct { layout.parts[index].0 } else { "" };
            Some(Node { name, ..self.read(bytes, layout.child_type(&kind, index)?)? })
        };
        let children = (0..count).map(child).collect::<Option<_>>()?;
        Some(Node::new(kind, children))
    }
}

impl<T: BorshSerialize + BorshDeserialize> Builder<T> for Schema {
    fn build(&self, draft: &mut Node, filler: &mut Filler) -> Result<T, RefusedDraft> {
        let mut writer = BorshWriter {
            schema: self,
            filler,
            bytes: Vec::new(),
            location: Vec::new(),
            stop: None,
        };
        writer.write(draft, self.root, false)?;
        let bytes = std::mem::take(&mut writer.bytes);
        let mut rest = bytes.as_slice();
        let error = match T::deserialize(&mut rest) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        // The part that was read last is taken for the refused one.
        writer.stop = Some((bytes.len() - rest.len(), None));
        writer.write(draft, self.root, false)?;
        let mut location = writer.stop.and_then(|stop| stop.1).unwrap_or_default();
        let is_newtype = |depth: &usize| draft.at(&location[..*depth]).reader.is_empty();
        location.truncate((0..location.len()).rfind(is_newtype).unwrap_or(location.len()));
        Err(RefusedDraft::new(location, Complaint::Other(error.to_string())))
    }

    fn draft(&self, value: &T, _: bool) -> Option<Node> {
        self.read(&mut borsh::to_vec(value).ok()?.as_slice(), self.root)
    }
}
