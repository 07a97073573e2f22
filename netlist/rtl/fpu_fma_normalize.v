// Fused multiply-add, third stage: finds the result within the window.
module fpu_fma_normalize #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire           sign_i,
    input  wire [E+1:0]   exponent_i,
    input  wire [3*P+2:0] sum_i,
    output wire [E+P+4:0] result_o
);
    localparam STEPS = $clog2(3 * P + 3);

    wire [P:0] significand;
    wire [STEPS-1:0] count;
    wire sticky;
    fpu_shift_left #(.WIDTH(3 * P + 3), .KEEP(P + 1)) shift (
        .value_i(sum_i), .value_o(significand), .sticky_o(sticky), .count_o(count));

    wire [E+1:0] exponent = exponent_i - {{E + 2 - STEPS{1'b0}}, count};
    assign result_o = {sign_i, exponent, significand, sticky};
endmodule
