// Multiplier, third stage: resolves the carries, and normalizes the product by at most one place.
module fpu_mul_sum #(
    parameter E = 11,
    parameter P = 53
) (
    input  wire           sign_i,
    input  wire [E+1:0]   exponent_i,
    input  wire [2*P-1:0] sum_i, carry_i,
    output wire [2*P-1:0] product_o,
    output wire [E+P+4:0] result_o
);
    assign product_o = sum_i + carry_i;

    wire carried = product_o[2*P-1];
    wire [E+1:0] exponent = exponent_i + {{E + 1{1'b0}}, carried};
    wire [P:0] significand = carried ? product_o[2*P-1:P-1] : product_o[2*P-2:P-2];
    wire sticky = |product_o[P-3:0] || (carried && product_o[P-2]);
    assign result_o = {sign_i, exponent, significand, sticky};
endmodule
