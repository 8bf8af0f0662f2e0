//! Shows a probe as much of a field as the field's type allows, where the user's own function
//! writes the bytes.
//!
//! Such a field need not implement `Encode`. The derive calls
//! `(&&&&&&Field(value)).inspect_field(out)`, and Rust's method lookup takes off one `&` at a time,
//! so it picks the first trait below whose bounds the type meets.

use core::any::type_name;

use crate::{Encode, Encoder};

pub struct Field<'a, T: ?Sized>(pub &'a T);

/// A number that has no canonical encoding.
pub trait Number {
    fn show(&self, out: &mut Encoder);
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            fn show(&self, out: &mut Encoder) {
                out.number(&self.to_le_bytes());
            }
        }
    )*};
}

numbers!(f32, f64, usize, isize);

pub trait InspectEncoded {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<T: Encode + ?Sized> InspectEncoded for &&&&&Field<'_, T> {
    fn inspect_field(&self, out: &mut Encoder) {
        self.0.encode(out);
    }
}

pub trait InspectNumber {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<T: Number> InspectNumber for &&&&Field<'_, T> {
    fn inspect_field(&self, out: &mut Encoder) {
        self.0.show(out);
    }
}

pub trait InspectItems {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<'a, T: ?Sized> InspectItems for &&&Field<'a, T>
where
    &'a T: IntoIterator<Item: Encode>,
{
    fn inspect_field(&self, out: &mut Encoder) {
        out.count::<T>(self.0.into_iter().count());
        self.0.into_iter().for_each(|item| item.encode(out));
    }
}

pub trait InspectNumbers {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<'a, T: ?Sized, N: Number + 'a> InspectNumbers for &&Field<'a, T>
where
    &'a T: IntoIterator<Item = &'a N>,
{
    fn inspect_field(&self, out: &mut Encoder) {
        out.count::<T>(self.0.into_iter().count());
        self.0.into_iter().for_each(|number| number.show(out));
    }
}

pub trait InspectContainer {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<'a, T: ?Sized> InspectContainer for &Field<'a, T>
where
    &'a T: IntoIterator,
{
    fn inspect_field(&self, out: &mut Encoder) {
        // The count alone says too little to compare this field with its neighbours, so it is
        // dropped.
        out.aside(|out| out.count::<T>(self.0.into_iter().take(1).count()));
        hidden::<T>(out);
    }
}

pub trait InspectNothing {
    fn inspect_field(&self, out: &mut Encoder);
}

impl<T: ?Sized> InspectNothing for Field<'_, T> {
    fn inspect_field(&self, out: &mut Encoder) {
        hidden::<T>(out);
    }
}

fn hidden<T: ?Sized>(out: &mut Encoder) {
    if let Some(probe) = &mut out.probe {
        probe.note_hidden(type_name::<T>());
    }
}
