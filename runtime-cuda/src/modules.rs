//! The modules that have been loaded, so that none is compiled twice.
//!
//! A module without variables is known by its text, and stays loaded for whoever asks next. One with variables has
//! state. It is shared only among loads from the same address, and goes with its last unload.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use crate::device::{Device, Error, Handle, Result};

/// The image, and its address if it has state.
type Key = (Arc<[u8]>, Option<usize>);

struct Entry {
    key: Key,
    optimisation: Option<u32>,
    users: usize,
    /// The device's handle, by the device's ordinal.
    instances: HashMap<i32, Handle>,
    functions: HashMap<CString, usize>,
}

struct FunctionEntry {
    module: usize,
    name: CString,
    instances: HashMap<i32, Handle>,
}

#[derive(Default)]
pub(crate) struct Modules {
    by_key: HashMap<Key, usize>,
    modules: HashMap<usize, Entry>,
    functions: HashMap<usize, FunctionEntry>,
}

/// Whether an image may hold a variable: it is not PTX, or `.global` stands somewhere other than in an instruction.
fn has_state(image: &[u8]) -> bool {
    let declares = |word: &[u8]| word[1..] == *b".global" && !word[0].is_ascii_alphanumeric();
    image.contains(&0) || image.windows(8).any(declares)
}

fn stale(what: &str, handle: usize) -> Error {
    Error(format!("{handle:#x} is not a loaded GPU {what}"))
}

impl Entry {
    fn instance(&mut self, device: &mut dyn Device, ordinal: i32) -> Result<Handle> {
        if !self.instances.contains_key(&ordinal) {
            self.instances.insert(ordinal, device.load(&self.key.0, self.optimisation)?);
        }
        Ok(self.instances[&ordinal])
    }
}

impl Modules {
    pub fn are_in_use(&self) -> bool {
        self.modules.values().any(|entry| entry.users > 0)
    }

    /// Gives the module's number, which is `fresh` if it is new.
    pub fn load(
        &mut self,
        device: &mut dyn Device,
        ordinal: i32,
        image: &[u8],
        optimisation: Option<u32>,
        fresh: usize,
    ) -> Result<usize> {
        // Text may come with its zero byte.
        let image = image.strip_suffix(&[0]).filter(|text| !text.contains(&0)).unwrap_or(image);
        let key: Key = (image.into(), has_state(image).then(|| image.as_ptr().addr()));
        if let Some(&number) = self.by_key.get(&key) {
            self.modules.entry(number).and_modify(|entry| entry.users += 1);
            return Ok(number);
        }
        let mut entry =
            Entry { key: key.clone(), optimisation, users: 1, instances: HashMap::new(), functions: HashMap::new() };
        entry.instance(device, ordinal)?;
        self.by_key.insert(key, fresh);
        self.modules.insert(fresh, entry);
        Ok(fresh)
    }

    fn in_use(&mut self, module: usize) -> Result<&mut Entry> {
        self.modules.get_mut(&module).filter(|entry| entry.users > 0).ok_or_else(|| stale("module", module))
    }

    pub fn unload(&mut self, device: &mut dyn Device, module: usize) -> Result<()> {
        let entry = self.in_use(module)?;
        entry.users -= 1;
        if entry.users > 0 || entry.key.1.is_none() {
            return Ok(());
        }
        self.modules.remove(&module).map_or(Ok(()), |entry| self.discard(device, entry))
    }

    fn discard(&mut self, device: &mut dyn Device, entry: Entry) -> Result<()> {
        self.by_key.remove(&entry.key);
        entry.functions.values().for_each(|function| drop(self.functions.remove(function)));
        entry.instances.into_values().try_for_each(|instance| device.unload(instance))
    }

    pub fn clear(&mut self, device: &mut dyn Device) -> Result<()> {
        std::mem::take(&mut self.modules).into_values().try_for_each(|entry| self.discard(device, entry))
    }

    /// Gives the function's number, which is `fresh` if it is new.
    pub fn function(
        &mut self,
        device: &mut dyn Device,
        ordinal: i32,
        module: usize,
        name: &CStr,
        fresh: usize,
    ) -> Result<usize> {
        let entry = self.in_use(module)?;
        if let Some(&number) = entry.functions.get(name) {
            return Ok(number);
        }
        let instance = entry.instance(device, ordinal)?;
        let instances = HashMap::from([(ordinal, device.function(instance, name)?)]);
        entry.functions.insert(name.into(), fresh);
        self.functions.insert(fresh, FunctionEntry { module, name: name.into(), instances });
        Ok(fresh)
    }

    /// A function's handle on the current device, which gets the module now if it does not have it yet.
    pub fn instance(&mut self, device: &mut dyn Device, ordinal: i32, function: usize) -> Result<Handle> {
        let entry = self.functions.get_mut(&function).ok_or_else(|| stale("function", function))?;
        if !entry.instances.contains_key(&ordinal) {
            let module = self.modules.get_mut(&entry.module).ok_or_else(|| stale("module", entry.module))?;
            let instance = module.instance(device, ordinal)?;
            entry.instances.insert(ordinal, device.function(instance, &entry.name)?);
        }
        Ok(entry.instances[&ordinal])
    }
}
