// Multiplier, second stage: radix-4 Booth partial products. A negative row is left in ones'
// complement for the tree to complete. The last row is never negative.
module fpu_mul_booth #(
    parameter P = 53,
    parameter ROWS = 27
) (
    input  wire [P-1:0]          multiplicand_i, multiplier_i,
    output wire [ROWS*(P+1)-1:0] rows_o,
    output wire [ROWS-2:0]       negative_o
);
    wire [2*ROWS:0] digits = {{2 * ROWS - P{1'b0}}, multiplier_i, 1'b0};

    genvar i;
    generate
        for (i = 0; i < ROWS; i = i + 1) begin : row
            wire [2:0] digit = digits[2*i+:3];
            wire once = digit[1] != digit[0];
            wire twice = digit == 3'b011 || digit == 3'b100;
            wire [P:0] multiple = ({P + 1{once}} & {1'b0, multiplicand_i})
                                | ({P + 1{twice}} & {multiplicand_i, 1'b0});
            assign rows_o[i*(P+1)+:P+1] = multiple ^ {P + 1{digit[2]}};
            if (i < ROWS - 1) begin : sign
                assign negative_o[i] = digit[2];
            end
        end
    endgenerate
endmodule
