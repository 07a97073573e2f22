#include <lineflip/redundancy.h>

static __global__ void saxpy(const float *x, float *y, size_t count) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = 2 * x[i] + y[i];
}

extern "C" int saxpy_cuda(const lfr_task *task) {
    const lfr_part &x = task->parts[0], &y = task->parts[1];
    saxpy<<<y.count / 256 + 1, 256, 0, (cudaStream_t)task->stream>>>((const float *)x.data,
                                                                     (float *)y.data, y.count);
    return cudaGetLastError();
}
