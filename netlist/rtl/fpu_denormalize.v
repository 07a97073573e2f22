// Rounder, first half: shifts a result below the normal range into the subnormal encoding.
module fpu_denormalize #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire [E+P+3:0] unrounded_i,
    output wire [E+P-2:0] truncated_o, // exponent field and fraction
    output wire           guard_o, sticky_o,
    output wire           zero_o, tiny_o, huge_o
);
    wire [E+1:0] exponent;
    wire [P:0] significand;
    wire sticky;
    assign {exponent, significand, sticky} = unrounded_i;

    assign zero_o = !significand[P];
    assign tiny_o = exponent[E+1] || ~|exponent;
    assign huge_o = !exponent[E+1] && (exponent[E] || &exponent[E-1:0]);

    wire [E:0] count = tiny_o ? {{E{1'b0}}, 1'b1} - exponent[E:0] : {E + 1{1'b0}};
    wire [P+1:0] shifted;
    wire lost;
    fpu_shift_right #(.IN_BITS(P + 1), .WIDTH(P + 2), .COUNT_BITS(E + 1)) shift (
        .value_i(significand), .count_i(count), .value_o(shifted), .sticky_o(lost));

    assign truncated_o = {exponent[E-1:0] & {E{shifted[P+1]}}, shifted[P:2]};
    assign guard_o = shifted[1];
    assign sticky_o = shifted[0] || lost || sticky;
endmodule
