// Registers the operands and the decoded operation. An add, sub or mul can start in every cycle;
// the others hold the unit until they reach the rounder, so no two results ever meet there.
module fpu_issue #(
    parameter WIDTH = 64
) (
    input  wire             clk_i, rst_i, start_i,
    input  wire [2:0]       op_i, rm_i,
    input  wire [WIDTH-1:0] a_i, b_i, c_i,
    input  wire             release_i,
    output wire             ready_o,
    output reg              valid_q,
    output reg  [2:0]       rm_q,
    output reg  [WIDTH-1:0] a_q, b_q, c_q,
    output reg              add_q, sub_q, mul_q, div_q, sqrt_q, fma_q
);
    localparam [2:0] ADD = 0, SUB = 1, MUL = 2, DIV = 3, SQRT = 4, FMA = 5;

    reg busy_q;
    assign ready_o = !busy_q;
    wire accept = start_i && ready_o;
    wire holds = op_i == DIV || op_i == SQRT || op_i == FMA;

    always @(posedge clk_i) begin
        valid_q <= accept && !rst_i;
        busy_q <= (accept ? holds : busy_q && !release_i) && !rst_i;
        if (accept) begin
            {add_q, sub_q, mul_q} <= {op_i == ADD, op_i == SUB, op_i == MUL};
            {div_q, sqrt_q, fma_q} <= {op_i == DIV, op_i == SQRT, op_i == FMA};
            rm_q <= rm_i;
            a_q <= a_i;
            b_q <= b_i;
        end
        if (accept && op_i == FMA)
            c_q <= c_i;
    end
endmodule
