// Decides everything that follows from the operands' classes and signs alone. The tag travels
// beside the operation, and tells the rounder how to round or what to deliver instead.
module fpu_special (
    input  wire       add_i, sub_i, mul_i, div_i, sqrt_i, fma_i,
    input  wire [2:0] rm_i,
    input  wire [2:0] signs_i, // c, b, a
    input  wire [3:0] a_class_i, b_class_i, c_class_i,
    output wire [7:0] tag_o,   // rm, invalid, divbyzero, NaN, infinity, sign of an infinity or zero
    output wire       sign_o,  // of the first term: a, the product or the quotient
    output wire       subtract_o,
    output wire       addend_zero_o,
    output wire       trivial_o // the divider has nothing to compute
);
    localparam [2:0] RDN = 2;

    wire a_snan, a_nan, a_inf, a_zero, b_snan, b_nan, b_inf, b_zero, c_snan, c_nan, c_inf;
    assign {a_snan, a_nan, a_inf, a_zero} = a_class_i;
    assign {b_snan, b_nan, b_inf, b_zero} = b_class_i;
    assign {c_snan, c_nan, c_inf, addend_zero_o} = c_class_i;

    wire adds = add_i || sub_i;
    wire multiplies = mul_i || fma_i;
    wire nan_operand = a_nan || (b_nan && !sqrt_i) || (c_nan && fma_i);
    wire signalling = a_snan || (b_snan && !sqrt_i) || (c_snan && fma_i);

    assign sign_o = signs_i[0] ^ (signs_i[1] && (multiplies || div_i));
    wire addend_sign = fma_i ? signs_i[2] : signs_i[1] ^ sub_i;
    assign subtract_o = (adds || fma_i) && sign_o != addend_sign;

    wire divbyzero = div_i && b_zero && !(a_zero || a_inf || a_nan);
    wire first_inf = a_inf || (multiplies && b_inf) || divbyzero;
    wire addend_inf = (adds && b_inf) || (fma_i && c_inf);
    wire invalid = signalling
        || (subtract_o && first_inf && addend_inf && !nan_operand)
        || (multiplies && ((a_inf && b_zero) || (a_zero && b_inf)))
        || (div_i && ((a_inf && b_inf) || (a_zero && b_zero)))
        || (sqrt_i && signs_i[0] && !a_zero && !a_nan);

    wire nan = nan_operand || invalid;
    wire infinite = first_inf || addend_inf;
    wire special_sign = addend_inf ? addend_sign : subtract_o && !first_inf ? rm_i == RDN : sign_o;

    assign tag_o = {rm_i, invalid, divbyzero, nan, infinite, special_sign};
    assign trivial_o = nan || infinite || a_zero || (div_i && b_inf);
endmodule
