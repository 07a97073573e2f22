// Gives a subnormal operand a leading 1, for the multiplier and the divider.
module fpu_prenormalize #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire [E-1:0] exponent_i,
    input  wire [P-1:0] significand_i,
    output wire [E+1:0] exponent_o,
    output wire [P-1:0] significand_o
);
    localparam STEPS = $clog2(P);

    wire [STEPS-1:0] count;
    wire unused_sticky;
    fpu_shift_left #(.WIDTH(P), .KEEP(P)) shift (
        .value_i(significand_i), .value_o(significand_o), .sticky_o(unused_sticky),
        .count_o(count));
    assign exponent_o = {2'b00, exponent_i} - {{E + 2 - STEPS{1'b0}}, count};
endmodule
