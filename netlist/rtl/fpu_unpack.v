// Classifies an operand and makes its hidden bit explicit.
module fpu_unpack #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire [E+P-2:0] magnitude_i,
    output wire [E-1:0]   exponent_o,
    output wire [P-1:0]   significand_o,
    output wire [3:0]     class_o // signalling NaN, any NaN, infinity, zero
);
    wire [E-1:0] field = magnitude_i[E+P-2:P-1];
    wire [P-2:0] fraction = magnitude_i[P-2:0];
    wire lowest = ~|field;
    wire highest = &field;
    wire nan = highest && |fraction;

    // A subnormal has the exponent of the smallest normal number.
    assign exponent_o = {field[E-1:1], field[0] | lowest};
    assign significand_o = {!lowest, fraction};
    assign class_o = {nan && !fraction[P-2], nan, highest && ~|fraction, lowest && ~|fraction};
endmodule
