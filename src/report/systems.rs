//! Collects the kernel, driver and firmware levels that events state.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::model::System;
use crate::describe::Described;
use crate::event::Event;
use crate::tables::{Tables, key, kind};

#[derive(Clone, Default)]
pub struct Systems(BTreeMap<Option<Rc<str>>, System>);

impl Systems {
    /// A boot banner's `version` is the kernel's. Another message says whose it is by setting `_driver` or `_firmware`.
    pub fn note(&mut self, tables: &'static Tables, event: &Event) {
        let Some(version) = Described::find(tables, event, key::VERSION) else { return };
        let fields = event.fields();
        let (kernel, driver, firmware) =
            (event.kind == kind::BOOT, fields.string(key::_DRIVER), fields.string(key::_FIRMWARE));
        // An empty name stands for the adapter's.
        let firmware =
            firmware.and_then(|name| if name.is_empty() { fields.string(key::IB_DEVICE) } else { Some(name) });
        if !kernel && driver.is_none() && firmware.is_none() {
            return;
        }
        let system = self.0.entry(event.host.clone()).or_default();
        system.host = event.host.as_deref().map(str::to_owned);
        system.kernel = kernel.then(|| version.words()).or(system.kernel.take());
        system.drivers.extend(driver.map(|name| (name.to_owned(), version.words())));
        system.firmware.extend(firmware.map(|name| (name.to_owned(), version.words())));
    }

    pub fn into_list(self) -> Vec<System> {
        self.0.into_values().collect()
    }
}
