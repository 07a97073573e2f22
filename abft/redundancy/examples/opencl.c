// An ordinary OpenCL program. Compiled with -DREPLICATED, it runs its kernel three times and votes.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#ifdef REPLICATED
#define LFR_OPENCL
#include <lineflip/redundancy.h>
#endif

#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 16 };

static const char *source = "kernel void saxpy(float a, global const float *x, global float *y) {"
                            "    y[get_global_id(0)] += a * x[get_global_id(0)];"
                            "}";

static void check(cl_int error) {
    if (error != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", error);
        exit(1);
    }
}

static cl_command_queue open_queue(cl_context *context) {
    cl_platform_id platform;
    cl_device_id devices[4];
    cl_uint n;
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 4, devices, &n));
    *context = clCreateContext(NULL, n < 4 ? n : 4, devices, NULL, NULL, &error);
    check(error);
#ifdef REPLICATED
    lfr_cl_options options = {.replicas = {devices[0], devices[1 % n], devices[2 % n]},
                              .voter = devices[3 % n]};
    cl_command_queue queue = lfr_cl_create_queue(*context, &options, &error);
#else
    cl_command_queue queue = clCreateCommandQueue(*context, devices[0], 0, &error);
#endif
    check(error);
    return queue;
}

int main(void) {
    static float x[N], y[N];
    for (int i = 0; i < N; i++)
        x[i] = y[i] = (float)i;
    cl_context context;
    cl_command_queue queue = open_queue(&context);
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "saxpy", &error);
    check(error);
    cl_mem in =
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof x, x, &error);
    check(error);
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &error);
    check(error);

    check(clSetKernelArg(kernel, 0, sizeof(float), &(float){2}));
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &in));
    check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &out));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));

    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += y[i] != 3 * x[i];
    printf("%d wrong elements\n", wrong);
    return wrong != 0;
}
