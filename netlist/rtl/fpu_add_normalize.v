// Adder, third stage: takes out the leading zeros that cancellation left.
module fpu_add_normalize #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire           sign_i,
    input  wire [E-1:0]   exponent_i,
    input  wire [P+3:0]   sum_i,
    output wire [E+P+4:0] result_o
);
    localparam STEPS = $clog2(P + 4);

    wire [P:0] significand;
    wire [STEPS-1:0] count;
    wire sticky;
    fpu_shift_left #(.WIDTH(P + 4), .KEEP(P + 1)) shift (
        .value_i(sum_i), .value_o(significand), .sticky_o(sticky), .count_o(count));

    wire [E+1:0] exponent = {2'b00, exponent_i} + 1'b1 - {{E + 2 - STEPS{1'b0}}, count};
    assign result_o = {sign_i, exponent, significand, sticky};
endmodule
