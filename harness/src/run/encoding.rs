//! Records the samples of a type, and reports what they would miss.

use conformance_encoding::coverage::{BlindSpot, Uncovered, blind_spots};
use conformance_encoding::{Encoder, Tier};
use conformance_gate::finding::Code;
use conformance_gate::log::EventKind;

use super::Recorder;

/// One recorded encoding of `T`.
#[doc(hidden)]
pub struct Version<T> {
    pub name: &'static str,
    pub tier: Tier,
    /// Whether the user accepts samples that leave part of the type unguarded.
    pub partial: bool,
    /// Whether the user means the canonical encoding, even if the type has another format.
    pub canonical: bool,
    pub instance: fn() -> T,
    pub samples: fn() -> Vec<(&'static str, T)>,
    pub encode: fn(&T, &mut Encoder),
}

impl Recorder<'_> {
    pub fn encoding<T>(&mut self, version: Version<T>) {
        let Version { name, tier, partial, canonical, instance, samples, encode } = version;
        let samples = samples().into_iter().map(|(scenario, value)| (Some(scenario), value));
        let values: Vec<_> = [(None, instance())].into_iter().chain(samples).collect();
        for (scenario, value) in &values {
            self.entry(name, *scenario, tier, || {
                let mut out = Encoder::new();
                encode(value, &mut out);
                out.finish()
            });
        }
        if !(tier.is_enforced() && self.checks_samples) {
            return;
        }
        let uncovered = blind_spots(values.iter().map(|(_, value)| value), tier, encode);
        for Uncovered { spot, nested_entry, .. } in uncovered {
            let (code, accepted) = match spot {
                BlindSpot::OtherFormat(..) => (Code::OtherFormat, canonical),
                _ => (Code::WeakSample, partial),
            };
            if accepted {
                continue;
            }
            let message = format!("{name}: {spot}");
            match nested_entry {
                None => self.fault(code, &message),
                Some(nested) => {
                    let fields = [
                        code.name().as_bytes(),
                        message.as_bytes(),
                        &[tier as u8],
                        nested.as_bytes(),
                    ];
                    self.channel.queue(EventKind::NestedSpot, &fields);
                }
            }
        }
    }
}
