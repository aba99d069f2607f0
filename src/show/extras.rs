use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// What a file holds about a show or a drone beyond what is modelled here, kept so that an export can pass it on.
/// Only the file's format can look inside. It takes no part in comparisons.
#[derive(Clone, Default)]
pub struct Extras(Option<Arc<dyn Any + Send + Sync + RefUnwindSafe>>);

impl Extras {
    pub(crate) fn new(extras: impl Any + Send + Sync + RefUnwindSafe) -> Self {
        Self(Some(Arc::new(extras)))
    }

    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Extras {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Extras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extras").finish_non_exhaustive()
    }
}
