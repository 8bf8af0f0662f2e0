//! The five encoding rules, for the standard types.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, LinkedList, VecDeque};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::num::NonZero;

use conformance_hemera::Digest;

use crate::Encoder;
use crate::coverage::Shape;

/// A value with exactly one encoding. Every field of a [`Conformant`](crate::Conformant) type
/// implements it.
///
/// ```
/// use conformance_encoding::Encode;
///
/// assert_eq!((1u16, Some("hi")).to_canonical_bytes(), [1, 0, 1, 2, b'h', b'i']);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no canonical encoding",
    label = "cannot be part of a `Conformant` type",
    note = "floats are forbidden, since equal values can differ in their bits: use a fixed-point integer",
    note = "`usize` and `isize` have no fixed width: use `u64` or `i64`",
    note = "`BinaryHeap` has no fixed order: use a sorted `Vec` or a `BTreeSet`",
    note = "for a type of your own, add `#[derive(Encode)]`; for another crate's, `#[conformant(with = function)]`",
    note = "to record a format that you already have, with any fields, give the type `encode_with = function`"
)]
pub trait Encode {
    /// Appends the value's encoding.
    fn encode(&self, out: &mut Encoder);

    /// The value's encoding.
    fn to_canonical_bytes(&self) -> Vec<u8> {
        let mut out = Encoder::new();
        self.encode(&mut out);
        out.finish()
    }

    /// Appends each item in turn. Bytes override it with one copy.
    #[doc(hidden)]
    fn encode_all(items: &[Self], out: &mut Encoder)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.encode(out));
    }
}

impl Encode for u8 {
    fn encode(&self, out: &mut Encoder) {
        out.u8(*self);
    }

    fn encode_all(items: &[Self], out: &mut Encoder) {
        out.raw(items);
    }
}

macro_rules! scalars {
    ($($type:ty => |$value:ident, $out:ident| $write:expr;)*) => {$(
        impl Encode for $type {
            #[inline]
            fn encode(&self, $out: &mut Encoder) {
                let $value = self;
                $write;
            }
        }
    )*};
}

macro_rules! integers {
    ($($integer:ident)*) => {scalars! {$(
        $integer => |value, out| out.$integer(*value);
        NonZero<$integer> => |value, out| out.$integer(value.get());
    )*}};
}

integers!(u16 u32 u64 u128 i8 i16 i32 i64 i128);

scalars! {
    NonZero<u8> => |value, out| out.u8(value.get());
    bool => |value, out| out.u8(u8::from(*value));
    char => |value, out| out.u32(u32::from(*value));
    str => |value, out| out.bytes(value.as_bytes());
    String => |value, out| out.bytes(value.as_bytes());
    Digest => |value, out| out.raw(&value.0);
}

impl Encode for () {
    fn encode(&self, _: &mut Encoder) {}
}

impl<T: ?Sized> Encode for PhantomData<T> {
    fn encode(&self, _: &mut Encoder) {}
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Encode + ?Sized> Encode for $pointer {
            fn encode(&self, out: &mut Encoder) {
                T::encode(self, out);
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<T>);

impl<T: Encode + ToOwned + ?Sized> Encode for Cow<'_, T> {
    fn encode(&self, out: &mut Encoder) {
        T::encode(self, out);
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut Encoder) {
        out.count::<Self>(usize::from(self.is_some()));
        if let Some(value) = self {
            value.encode(out);
        }
    }
}

impl<T: Encode, E: Encode> Encode for Result<T, E> {
    fn encode(&self, out: &mut Encoder) {
        let (index, value): (usize, &dyn Encode) = match self {
            Ok(value) => (0, value),
            Err(error) => (1, error),
        };
        let shape = Shape { variant: Some((index, &["Ok", "Err"])), ..Shape::UNNAMED };
        out.record(shape, &[("0", &|out| value.encode(out))]);
    }
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    fn encode(&self, out: &mut Encoder) {
        T::encode_all(self, out);
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, out: &mut Encoder) {
        out.count::<Self>(self.len());
        T::encode_all(self, out);
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, out: &mut Encoder) {
        self.as_slice().encode(out);
    }
}

macro_rules! sequences {
    ($($sequence:ident),*) => {$(
        impl<T: Encode> Encode for $sequence<T> {
            fn encode(&self, out: &mut Encoder) {
                out.count::<Self>(self.len());
                self.iter().for_each(|item| item.encode(out));
            }
        }
    )*};
}

sequences!(VecDeque, LinkedList);

/// Writes a map of type `M` in the order of its encoded keys, which need not be the order of `Ord`.
fn sorted<M, K: Encode, V: Encode>(items: impl Iterator<Item = (K, V)>, out: &mut Encoder) {
    let encode = |(key, value): (K, V)| {
        let key = out.aside(|out| out.part("key", |out| key.encode(out)));
        (key, out.aside(|out| out.part("value", |out| value.encode(out))))
    };
    let mut items: Vec<_> = items.map(encode).collect();
    items.sort_unstable();
    out.count::<M>(items.len());
    for (key, value) in items {
        out.bytes.extend(key);
        out.bytes.extend(value);
    }
}

macro_rules! keyed {
    ($set:ident, $map:ident $(, $hasher:ident)?) => {
        impl<T: Encode $(, $hasher)?> Encode for $set<T $(, $hasher)?> {
            fn encode(&self, out: &mut Encoder) {
                sorted::<Self, _, _>(self.iter().map(|item| (item, ())), out);
            }
        }

        impl<K: Encode, V: Encode $(, $hasher)?> Encode for $map<K, V $(, $hasher)?> {
            fn encode(&self, out: &mut Encoder) {
                sorted::<Self, _, _>(self.iter(), out);
            }
        }
    };
}

keyed!(BTreeSet, BTreeMap);

#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};
#[cfg(feature = "std")]
keyed!(HashSet, HashMap, S);

const TUPLE_POSITIONS: [&str; 12] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Encode, $($rest: Encode),*> Encode for ($first, $($rest),*) {
            #[allow(non_snake_case)]
            fn encode(&self, out: &mut Encoder) {
                let ($first, $($rest),*) = self;
                let mut positions = TUPLE_POSITIONS.into_iter();
                let mut position = || positions.next().unwrap_or_default();
                out.record(
                    Shape::UNNAMED,
                    &[(position(), &|out| $first.encode(out)), $((position(), &|out| $rest.encode(out))),*],
                );
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
