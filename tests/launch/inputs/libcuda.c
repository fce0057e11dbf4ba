// A stand-in for NVIDIA's driver, compiled against its header. It refuses the calls that the header
// rules out, and hands the rest to the simulator, which `mock_gpu.rs` attaches.

#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Drivers export it under this name too, which is the one that CUDA 12.0 knows.
#undef cuEventElapsedTime

#define REQUIRE(condition, error) if (!(condition)) return CUDA_ERROR_##error
#define IN_CONTEXT REQUIRE(current && retained, INVALID_CONTEXT)

enum { MEMORY = 1 << 26, SHARED = 100 << 10, PROMISED_ALIGN = 256 };

// The same as in `mock_gpu.rs`.
struct Gpu {
    CUdeviceptr (*allocate)(size_t size);
    bool (*free)(CUdeviceptr address);
    bool (*write)(CUdeviceptr to, const void *from, size_t size);
    bool (*read)(void *to, CUdeviceptr from, size_t size);
    bool (*copy)(CUdeviceptr to, CUdeviceptr from, size_t size);
    void *(*load)(const char *ptx, char *log, size_t log_size);
    void (*unload)(void *code);
    bool (*find)(const void *code, const char *name, int *static_shared);
    bool (*launch)(const void *code, const char *name, const unsigned *blocks,
                   const unsigned *threads, unsigned shared, void **params);
};

static const struct Gpu *_Atomic gpu;

void mock_attach(const struct Gpu *attached) { gpu = attached; }

struct CUfunc_st {
    const void *code;
    char *name;
    int threads, static_shared, dynamic_shared;
    struct CUfunc_st *next;
};
struct CUmod_st { void *code; struct CUfunc_st *functions; };
struct CUevent_st { long launches, recorded; };

// Each test has its own thread, and so its own GPU.
static _Thread_local int initialized, retained, faulted;
static _Thread_local long launches, finished;
static _Thread_local CUcontext current;
static _Atomic int live;

__attribute__((destructor)) static void report_leaks(void) {
    if (live) {
        fprintf(stderr, "%d of the driver's objects were never released\n", live);
        _exit(1);
    }
}

CUresult cuGetErrorString(CUresult error, const char **text) { *text = "mock error"; return 0; }

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(!getenv("MOCK_NO_GPU"), NO_DEVICE);
    initialized = 1;
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    REQUIRE(initialized, NOT_INITIALIZED);
    REQUIRE(ordinal == 0, INVALID_DEVICE);
    *device = 0;
    return 0;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, size, "Mock GPU");
    return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 20; return 0;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = SHARED; return 0;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = (CUcontext)&retained;
    retained++, live++;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    REQUIRE(retained, INVALID_CONTEXT);
    retained--, live--;
    return 0;
}

CUresult cuCtxSetCurrent(CUcontext context) { current = context; return 0; }

CUresult cuCtxSynchronize(void) {
    IN_CONTEXT;
    finished = launches;
    REQUIRE(!faulted, LAUNCH_FAILED);
    return 0;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    IN_CONTEXT;
    REQUIRE(size > 0, INVALID_VALUE);
    REQUIRE(size <= MEMORY, OUT_OF_MEMORY);
    // The simulator's own addresses are aligned better than a driver's need be.
    *address = gpu->allocate(PROMISED_ALIGN + size) + PROMISED_ALIGN, live++;
    return 0;
}

CUresult cuMemFree(CUdeviceptr address) {
    IN_CONTEXT;
    REQUIRE(gpu->free(address - PROMISED_ALIGN), INVALID_VALUE);
    live--;
    return 0;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    IN_CONTEXT;
    REQUIRE(gpu->write(to, from, size), INVALID_VALUE);
    return 0;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    IN_CONTEXT;
    REQUIRE(gpu->read(to, from, size), INVALID_VALUE);
    return 0;
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
    IN_CONTEXT;
    REQUIRE(gpu->copy(to, from, size), INVALID_VALUE);
    launches++;
    return 0;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    IN_CONTEXT;
    char *log = NULL;
    size_t log_size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) log_size = (size_t)values[i];
    }
    // The simulator would take a byte order mark.
    REQUIRE(*(const unsigned char *)image < 0x80, INVALID_IMAGE);
    void *code = gpu->load(image, log, log_size);
    REQUIRE(code, INVALID_PTX);
    *module = calloc(1, sizeof **module);
    (*module)->code = code, live++;
    return 0;
}

CUresult cuModuleUnload(CUmodule module) {
    IN_CONTEXT;
    for (CUfunction it = module->functions, next; it; it = next)
        next = it->next, free(it->name), free(it);
    gpu->unload(module->code), free(module), live--;
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    IN_CONTEXT;
    int static_shared;
    REQUIRE(gpu->find(module->code, name, &static_shared), NOT_FOUND);
    *function = malloc(sizeof **function);
    **function = (struct CUfunc_st){
        .code = module->code,
        .name = strdup(name),
        .threads = getenv("MOCK_FEW_REGISTERS") ? 512 : 1024,
        .static_shared = static_shared,
        .dynamic_shared = (48 << 10) - static_shared,
        .next = module->functions,
    };
    module->functions = *function;
    return 0;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = function->threads; return 0;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = function->static_shared; return 0;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INVALID_VALUE);
    REQUIRE(value + function->static_shared <= SHARED, INVALID_VALUE);
    function->dynamic_shared = value;
    return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream, void **params,
                        void **extra) {
    IN_CONTEXT;
    REQUIRE(!extra && shared <= function->dynamic_shared, INVALID_VALUE);
    REQUIRE(bx * by * bz <= function->threads, LAUNCH_OUT_OF_RESOURCES);
    unsigned blocks[] = {gx, gy, gz}, threads[] = {bx, by, bz};
    // As on a GPU, a fault shows only when the program waits.
    faulted |= !gpu->launch(function->code, function->name, blocks, threads, shared, params);
    launches++;
    return 0;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(!(flags & CU_EVENT_DISABLE_TIMING), INVALID_VALUE);
    *event = calloc(1, sizeof **event), live++;
    return 0;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    *event = (struct CUevent_st){launches, 1};
    return 0;
}

// Each launch and each copy within the device takes 125 milliseconds.
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    REQUIRE(start->recorded && end->recorded, INVALID_HANDLE);
    REQUIRE(end->launches <= finished, NOT_READY);
    *milliseconds = 125.0f * (end->launches - start->launches);
    return 0;
}

CUresult cuEventDestroy(CUevent event) { free(event), live--; return 0; }
