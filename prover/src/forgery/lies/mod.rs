//! The forgeries. Each is a false statement with the best trace we could find, and names what alone
//! stops it.

pub mod disclosure;
pub mod hashing;
pub mod order;
pub mod spelling;
pub mod stability;

use conformance_air::bus::WhichManifest;
use conformance_hemera::HashVersion;
use conformance_manifest::Layout;

use super::kit::{Cut, Draft, Part, Setting};

/// A row that is spare in the text and tail tables of a small forgery.
const SPARE: usize = 15;

/// The one lookup of a public table.
const ON_BUS: &str = "a public row is on its bus";

/// One way to lie.
pub struct Forgery {
    pub what: &'static str,
    pub lie: fn(&mut Draft),
    /// Any one of these lets it through. With none, more than one name stands in its way.
    pub cuts: Vec<Cut>,
    /// The name of the sponge columns that it is tried in, one at a time.
    pub lanes: Option<&'static str>,
    pub settings: Vec<Setting>,
}

/// Every forgery.
pub fn all() -> impl Iterator<Item = Forgery> {
    [hashing::all, spelling::all, order::all, disclosure::all, stability::all]
        .into_iter()
        .flat_map(|all| all())
}

/// A forgery of either manifest, under any scheme.
fn forgery(what: &'static str, lie: fn(&mut Draft)) -> Forgery {
    sponge_forgery(what, lie).only(|setting| setting.side.is_some())
}

/// A forgery that is tried on the bare sponge too.
fn sponge_forgery(what: &'static str, lie: fn(&mut Draft)) -> Forgery {
    Forgery { what, lie, cuts: Vec::new(), lanes: None, settings: Setting::all().collect() }
}

impl Forgery {
    /// It passes if this constraint or lookup is removed.
    fn without(mut self, part: Part, name: &'static str) -> Self {
        self.cuts.push(Cut { part, name, frees: false });
        self
    }

    /// It passes if this lookup is [freed](Cut::frees).
    fn freeing(mut self, part: Part, name: &'static str) -> Self {
        self.cuts.push(Cut { part, name, frees: true });
        self
    }

    fn in_each(self, lanes: &'static str) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    fn only(mut self, applies: impl Fn(&Setting) -> bool) -> Self {
        self.settings.retain(applies);
        self
    }

    fn layout(self, layout: Layout) -> Self {
        self.only(|setting| setting.scheme.layout == layout)
    }

    fn hash(self, hash: HashVersion) -> Self {
        self.only(|setting| setting.scheme.hash == hash)
    }

    fn side(self, side: Option<WhichManifest>) -> Self {
        self.only(|setting| setting.side == side)
    }
}
