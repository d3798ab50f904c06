//! The driver's state: its objects, and the work that waits on each stream.

use std::collections::{BTreeMap, HashMap, VecDeque};

use tahr_ptx_sim::{Device, Kernel, Launch, Module};

use crate::status::{Result, Status};

pub(crate) type Job = Box<dyn FnOnce(&mut Driver) -> Result + Send>;

/// A stream, and the number of jobs that it had been given at some moment.
pub(crate) type Mark = (usize, usize);

pub(crate) enum Object {
    Module(Module),
    Function { kernel: Kernel, module: usize, most_dynamic_shared: u32 },
    Stream,
    Event(Option<Mark>),
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    done: usize,
}

#[derive(Default)]
pub(crate) struct Driver {
    pub device: Device,
    pub objects: HashMap<usize, Object>,
    last_handle: usize,
    /// A queue outlives its stream.
    queues: BTreeMap<usize, Queue>,
    /// As on a GPU, a kernel's fault makes every later call fail.
    pub failure: Option<Status>,
    pub copies: usize,
    /// The size of each piece of registered host memory, by its address.
    pub registered: HashMap<usize, usize>,
    pub managed: HashMap<usize, Vec<u128>>,
}

impl Driver {
    pub fn add(&mut self, object: Object) -> usize {
        self.last_handle += 0x100;
        self.objects.insert(self.last_handle, object);
        self.last_handle
    }

    /// Where `stream` ends now.
    pub fn mark(&mut self, stream: usize) -> Result<Mark> {
        if stream != 0 && !matches!(self.objects.get(&stream), Some(Object::Stream)) {
            return Err(Status::INVALID_HANDLE);
        }
        Ok((stream, self.queues.get(&stream).map_or(0, |queue| queue.done + queue.jobs.len())))
    }

    pub fn event(&mut self, event: usize) -> Result<&mut Option<Mark>> {
        match self.objects.get_mut(&event) {
            Some(Object::Event(mark)) => Ok(mark),
            _ => Err(Status::INVALID_HANDLE),
        }
    }

    pub fn enqueue(&mut self, stream: usize, job: impl FnOnce(&mut Self) -> Result + Send + 'static) -> Result {
        self.mark(stream)?;
        // The default stream waits for all others, and they wait for it.
        let awaited =
            self.queues.iter().filter(|(other, queue)| (stream == 0) != (**other == 0) && !queue.jobs.is_empty());
        let marks: Vec<_> = awaited.map(|(&other, queue)| (other, queue.done + queue.jobs.len())).collect();
        let job = move |driver: &mut Self| {
            marks.into_iter().try_for_each(|mark| driver.run_to(mark)).and_then(|()| job(driver))
        };
        self.queues.entry(stream).or_default().jobs.push_back(Box::new(job));
        Ok(())
    }

    pub fn run_to(&mut self, (stream, count): Mark) -> Result {
        while let Some(queue) = self.queues.get_mut(&stream).filter(|queue| queue.done < count) {
            let Some(job) = queue.jobs.pop_front() else { break };
            queue.done += 1;
            job(self).inspect_err(|&status| self.failure = Some(status))?;
        }
        Ok(())
    }

    pub fn run_all(&mut self) -> Result {
        let streams: Vec<_> = self.queues.keys().copied().collect();
        streams.into_iter().try_for_each(|stream| self.run_to((stream, usize::MAX)))
    }

    pub fn launch(&mut self, kernel: &Kernel, sizes: Launch, arguments: &[Vec<u8>]) -> Result {
        let (arguments, mut output): (Vec<_>, _) = (arguments.iter().map(Vec::as_slice).collect(), Vec::new());
        let result = self.device.launch(kernel, sizes, &arguments, &mut output);
        for byte in output {
            // SAFETY: this only writes to the C library's `stdout`.
            unsafe { libc::putchar(byte.into()) };
        }
        Ok(result.map(drop)?)
    }
}
