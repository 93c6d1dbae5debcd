// Two hex20, saved in each format: gmsh -3 block.geo -format msh22|msh41 [-bin] -o block-VERSION-FORM.msh
Point(1) = {0, 0, 0};
Extrude {1, 0, 0} { Point{1}; Layers{1}; }
Extrude {0, 2, 0} { Curve{1}; Layers{1}; Recombine; }
Extrude {0, 0, 3} { Surface{5}; Layers{2}; Recombine; }
Physical Curve("rim") = {1};
Physical Surface("base") = {5};
Physical Volume("block") = {1};
Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
