//! What `wire!` finds out about a type and its codec while the crate compiles.
//!
//! A type may lack any of the traits that help. So each ability is a method of two traits: one for
//! `&&Abilities<T>`, which has the bound, and one for `&Abilities<T>`, which does not. Method
//! lookup takes the first that applies.

use std::fmt::Debug;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::generate::{self, Codec, Generated};
use super::view::View;

/// Generates samples, given the codec and the user's examples.
pub type SampleSource<T> = fn(&Codec<'_, T>, &[T]) -> Generated;

/// Shows a value, given whether the codec writes text.
pub type Viewer<T> = fn(&T, bool) -> View;

/// Stands for the type `T`.
pub struct Abilities<T>(PhantomData<T>);

impl<T> Default for Abilities<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// What a description of the type gives: serde's, or a borsh schema.
pub struct Described<T> {
    pub(super) generate: SampleSource<T>,
    pub(super) view: Viewer<T>,
}

macro_rules! ability {
    ($has:ident, $lacks:ident, $(#[$cfg:meta])? $method:ident -> $output:ty, where [$($bound:tt)*] $value:expr) => {
        pub trait $has<T> {
            fn $method(self) -> Option<$output>;
        }

        $(#[$cfg])?
        impl<T: $($bound)*> $has<T> for &&Abilities<T> {
            fn $method(self) -> Option<$output> {
                Some($value)
            }
        }

        pub trait $lacks<T>: Sized {
            fn $method(self) -> Option<$output> {
                None
            }
        }

        impl<T> $lacks<T> for &Abilities<T> {}
    };
}

ability!(HasDebug, LacksDebug, debug_text -> fn(&T) -> String, where [Debug] |value| format!("{value:?}"));

ability! {
    HasSerde, LacksSerde, by_serde -> Described<T>, where [Serialize + DeserializeOwned]
    Described { generate: generate::from_serde, view: View::of }
}

ability! {
    HasSchema, LacksSchema, #[cfg(feature = "borsh")] by_borsh -> Described<T>,
    where [borsh::BorshSchema + borsh::BorshSerialize + borsh::BorshDeserialize]
    Described { generate: generate::from_borsh, view: |value, _| super::schema_view::of(value) }
}

/// Calls a closure, which learns the type of its argument from this.
pub fn call<Argument, Output>(
    argument: Argument,
    function: impl FnOnce(Argument) -> Output,
) -> Output {
    function(argument)
}

/// What a codec's `encode` may return.
#[diagnostic::on_unimplemented(
    message = "`encode` must return bytes or text, or a `Result` of them, not `{Self}`"
)]
pub trait Encoded {
    fn into_bytes(self) -> Result<Vec<u8>, String>;
}

impl<Bytes: AsRef<[u8]>, Error: Debug> Encoded for Result<Bytes, Error> {
    fn into_bytes(self) -> Result<Vec<u8>, String> {
        self.map(|bytes| bytes.as_ref().into()).map_err(|error| format!("{error:?}"))
    }
}

impl Encoded for Vec<u8> {
    fn into_bytes(self) -> Result<Vec<u8>, String> {
        Ok(self)
    }
}

impl Encoded for String {
    fn into_bytes(self) -> Result<Vec<u8>, String> {
        Ok(self.into())
    }
}

impl<const LENGTH: usize> Encoded for [u8; LENGTH] {
    fn into_bytes(self) -> Result<Vec<u8>, String> {
        Ok(self.into())
    }
}

/// What a codec's `decode` may return.
#[diagnostic::on_unimplemented(
    message = "`decode` must return a `Result` or an `Option` of `{T}`, not `{Self}`"
)]
pub trait Decoded<T> {
    fn into_value(self) -> Result<T, String>;
}

impl<T, Error: Debug> Decoded<T> for Result<T, Error> {
    fn into_value(self) -> Result<T, String> {
        self.map_err(|error| format!("{error:?}"))
    }
}

impl<T> Decoded<T> for Option<T> {
    fn into_value(self) -> Result<T, String> {
        self.ok_or_else(|| "the decoder gave `None`".into())
    }
}
