//! The few MPI functions that schedules need, from a library of any of the three binary interfaces.
//!
//! A handle is a pointer in two of them and an `int` in MPICH's. On the little-endian targets of this crate a
//! zero-extended word serves for both, as an argument and behind a pointer.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::null_mut;

use super::launch::fail;

pub(super) type Handle = usize;

/// A count is an `int`, so longer transfers go in several messages.
const LONGEST_MESSAGE: usize = 1 << 30;

type Post = unsafe extern "C" fn(*mut u8, c_int, Handle, c_int, c_int, Handle, *mut Handle) -> c_int;
type Query = unsafe extern "C" fn(Handle, *mut c_int) -> c_int;

pub(super) struct World {
    pub(super) rank: usize,
    pub(super) size: usize,
    pub(super) library: String,
    communicator: Handle,
    byte: Handle,
    send: Post,
    receive: Post,
    wait: unsafe extern "C" fn(*mut Handle, *mut [u64; 8]) -> c_int,
    barrier: unsafe extern "C" fn(Handle) -> c_int,
    all_gather: unsafe extern "C" fn(*const i64, c_int, Handle, *mut i64, c_int, Handle, Handle) -> c_int,
    finalize: unsafe extern "C" fn() -> c_int,
}

/// It is never closed.
struct Library(*mut c_void);

impl Library {
    fn open(name: &str) -> Result<Self, String> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        // SAFETY: the name ends with a zero, and so does the message that a failure leaves. Open MPI's plug-ins look
        // for its symbols in the global scope.
        unsafe {
            let handle = libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
            if handle.is_null() {
                Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into())
            } else {
                Ok(Self(handle))
            }
        }
    }

    fn address(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the library is open.
        Some(unsafe { libc::dlsym(self.0, name.as_ptr()) } as usize).filter(|&address| address != 0)
    }

    /// # Safety
    ///
    /// `F` must be the type of a pointer to that function.
    unsafe fn function<F>(&self, name: &CStr) -> Result<F, String> {
        let address = self.address(name).ok_or_else(|| format!("it has no function {}", name.to_string_lossy()))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    /// `MPI_COMM_WORLD`, `MPI_BYTE` and `MPI_THREAD_FUNNELED`.
    fn constants(&self) -> (Handle, Handle, c_int) {
        let (mut major, mut minor) = (-1, -1);
        // SAFETY: this is the standard's signature, and the function may be called at any time.
        unsafe {
            let version =
                self.function::<unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int>(c"MPI_Abi_get_version");
            _ = version.map(|version| version(&mut major, &mut minor));
        }
        match (self.address(c"ompi_mpi_comm_world"), self.address(c"ompi_mpi_byte")) {
            _ if major >= 1 => (0x101, 0x247, 1024),
            (Some(world), Some(byte)) => (world, byte, 1),
            _ => (0x4400_0000, 0x4c00_010d, 1),
        }
    }
}

fn check(function: &str, code: c_int) {
    if code != 0 {
        fail(&format!("{function} has failed with the error code {code}"));
    }
}

impl World {
    /// Starts MPI from the first of the libraries that can be opened.
    pub(super) fn join(names: &[&str]) -> Result<Self, String> {
        let mut failures = Vec::new();
        for name in names {
            match Library::open(name) {
                Ok(library) => return Self::start(&library, name).map_err(|why| format!("{name}: {why}")),
                Err(why) => failures.push(why),
            }
        }
        Err(failures.join("; "))
    }

    fn start(library: &Library, name: &str) -> Result<Self, String> {
        type Init = unsafe extern "C" fn(*mut c_int, *mut c_void, c_int, *mut c_int) -> c_int;
        let ((communicator, byte, funneled), [mut provided, mut rank, mut size]) = (library.constants(), [0; 3]);
        // SAFETY: the types are the standard's signatures, and the pointers are to live numbers or may be null.
        unsafe {
            let init = library.function::<Init>(c"MPI_Init_thread")?;
            check("MPI_Init_thread", init(null_mut(), null_mut(), funneled, &mut provided));
            check("MPI_Comm_rank", library.function::<Query>(c"MPI_Comm_rank")?(communicator, &mut rank));
            check("MPI_Comm_size", library.function::<Query>(c"MPI_Comm_size")?(communicator, &mut size));
            Ok(Self {
                rank: rank as usize,
                size: size as usize,
                library: name.into(),
                communicator,
                byte,
                send: library.function(c"MPI_Isend")?,
                receive: library.function(c"MPI_Irecv")?,
                wait: library.function(c"MPI_Wait")?,
                barrier: library.function(c"MPI_Barrier")?,
                all_gather: library.function(c"MPI_Allgather")?,
                finalize: library.function(c"MPI_Finalize")?,
            })
        }
    }

    /// Starts to send or receive. Messages between two ranks match in the order of their posting.
    ///
    /// # Safety
    ///
    /// The bytes must stay live and untouched until [`wait`](Self::wait) has had the requests.
    pub(super) unsafe fn post(&self, sends: bool, peer: usize, start: *mut u8, length: usize, to: &mut Vec<Handle>) {
        let (name, post) = if sends { ("MPI_Isend", self.send) } else { ("MPI_Irecv", self.receive) };
        for offset in (0..length).step_by(LONGEST_MESSAGE) {
            let (count, mut request) = (LONGEST_MESSAGE.min(length - offset) as c_int, 0);
            // SAFETY: the caller's promise.
            let code =
                unsafe { post(start.add(offset), count, self.byte, peer as c_int, 0, self.communicator, &mut request) };
            check(name, code);
            to.push(request);
        }
    }

    pub(super) fn wait(&self, requests: &mut [Handle]) {
        // SAFETY: the requests are from `post`, and no interface has a larger status.
        requests.iter_mut().for_each(|request| check("MPI_Wait", unsafe { (self.wait)(request, &mut [0; 8]) }));
    }

    pub(super) fn barrier(&self) {
        // SAFETY: MPI runs while there is a world.
        check("MPI_Barrier", unsafe { (self.barrier)(self.communicator) });
    }

    /// The values of all ranks, each of which gives equally many.
    pub(super) fn all_gather(&self, own: &[i64]) -> Vec<i64> {
        let (mut all, bytes, byte) = (vec![0; own.len() * self.size], size_of_val(own) as c_int, self.byte);
        // SAFETY: the buffers have these lengths.
        let code =
            unsafe { (self.all_gather)(own.as_ptr(), bytes, byte, all.as_mut_ptr(), bytes, byte, self.communicator) };
        check("MPI_Allgather", code);
        all
    }

    pub(super) fn leave(self) {
        // A launcher may stop rank 0 as soon as another has left with an error.
        crate::stdio::Stream::Output.flush();
        self.barrier();
        // SAFETY: MPI runs, and nothing can call it afterwards.
        check("MPI_Finalize", unsafe { (self.finalize)() });
    }
}
